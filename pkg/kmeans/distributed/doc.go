// Package distributed is k-means on vectors that are spread over a network. Each [Protocol] makes nodes that see only
// their own vectors and the messages that reach them; package train runs them.
//
// # Lean
//
// [Lean] adds up the cells over a gossip.ElectedTree, one pass to a round, and the root follows kmeans.Rules. So words
// keep their index, and all nodes hold the same bits throughout. No vector is sent, not even as a seed. The totals of
// cells can still give vectors away, unless noise is added as in package private.
//
// From 16 dimensions up, means and words travel as 8-bit differences from words that both sides hold. The root goes on
// from the rounded words too. The final codebook travels in full.
//
// While a slow node is still measuring, each of its last cells goes whole to the word nearest its mean, and the run
// keeps the pace of a small job. When a node joins, the best codebook so far lacks its data, so shifting starts
// afresh.
//
// # Paper
//
// [Paper] is Algorithms 1 to 4 of Fellus, Picard and Gosselin (2015). Each node starts from K of its own vectors. In
// each iteration it sends half of its sums and weights to a random neighbour, on each of M ticks. As in the paper, a
// shift that raises the error is kept. The departures are:
//
//   - Messages carry their iteration, and a count of ticks that the receiver averages with its own, as free clocks
//     drift apart by whole iterations. So a node sends M messages an iteration on average, and still never waits.
//   - A share of a later iteration is kept until the receiver gets there, so that it counts in the sums that it is
//     for.
//   - A descent has settled when the update's own gain is small. The paper compares two noisy estimates of the error,
//     which would make nodes trigger at random.
//   - A node that meets the stop rule announces a last iteration, or its data would vanish from the others' sums.
//     There is also a cap, as the rule may never be met.
//   - The direction η of a split comes from the shared seed, or the nodes' shifts would cancel. None comes in the last
//     [SettlingIterations], or it would be left half done.
//   - A cell of no weight keeps its word, which spares a division by zero. A shift refills all empty cells at once.
//   - Means and weights travel instead of sums, which lose precision far from the origin.
//
// # Late shares
//
// A share is late if its receiver has begun another iteration. It is added all the same, as Algorithm 3 says, so no
// weight is lost, which helps at a small M. But it was measured with older words, so at any M the nodes' words lag
// behind their consensus while that still moves. Descents are slower, and the paper's measures of disagreement, REC
// and PMM, count the lag. Only a longer run removes it. [MessagesFor] and [ToleranceFor] allow for the lag when they
// aim at a PMM.
package distributed
