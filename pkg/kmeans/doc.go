// Package kmeans is k-means on one machine's vectors. [Cluster] does it all in one call. The rest is its parts
// (seeding, assignment, and the [Rules] of iterating and shifting), which package distributed uses too.
//
// A codebook is a matrix of centroids, called words. A word's cell is the set of vectors nearest to it, and the error
// is the sum of their squared distances to it. A pass assigns the vectors and adds up each cell's count, mean and
// error. The Rules choose the next words from those totals alone, so they serve a network as well as one machine.
//
// # Starting
//
// Where all the vectors are at hand, a small job starts from greedy k-means++ on a sample ([Seed]). Over a network no
// vector may serve as a seed. The codebook then starts as the mean, and each pass splits the cells of greatest error,
// so that the words grow by about half (after Linde, Buzo and Gray, 1980). A small codebook grows past K and is merged
// down, which misses fewer clusters. These passes do not count as iterations.
//
// # Leaving a local minimum
//
// Lloyd's iteration descends until a pass gains less than the tolerance. While the descent is slow, words step past
// their means. Shifting then moves words to where they are needed, after breathing k-means (Fritzke, 2020). A breath
//
//  1. splits the K/8 cells of greatest error,
//  2. lets the words settle for a few passes,
//  3. merges as many of the pairs that are cheapest to merge (Ward, 1963), and
//  4. descends again.
//
// A breath that does not lower the error is a miss: it is undone, and the next moves half as many words. After five
// misses the best codebook gets some closing passes. The two errors are compared on the vectors that took part in both
// passes, so nodes may come and go meanwhile.
//
// # Large jobs
//
// The last passes gain little, so a large job makes only those that pay. The price of a pass is
//
//	vectors × (K × dimension + 4,096) / 2³⁰
//
// and from a price of 1, [Rules.Hurry] changes the course of the run:
//
//  1. It warms up. The codebook grows to as many as 2 K words and breathes a few times, on a new sample for each pass.
//     That costs about two full passes, and counts as no iteration (warmup.go).
//  2. It descends on all the vectors, with momentum (Polyak's heavy ball). A word lands within half its cell's radius
//     of the mean, and the final words are plain means (hurry.go).
//  3. It stops when a pass gains less than the tolerance times the price. The price counts only up to a cap. That is
//     higher where vectors are few to a word, as late gains then do not carry over to other vectors.
//  4. It breathes only if the cells promise enough, or if the error shows that the samples missed something. Two
//     misses end the run.
//
// # Skipping work between passes
//
// Assignment is exact. A [Shard] remembers what the last pass proved, which saves work and never changes a vector's
// word:
//
//   - With a large codebook, vectors are grouped by cell, and a group scores only the words that may have come near it
//     (Elkan, 2003; bounds.go). That takes two bytes for each word and group.
//   - With a small one, a vector is skipped while its lead over the second word exceeds the words' movement (Hamerly,
//     2010; bounds_margins.go).
//   - A cell's sums are revised only for the vectors that entered or left it (tally.go).
//
// A shard that is small beside its codebook remembers only each vector's word. Sums are exact for bytes, and float64
// in a fixed order for floats, so the result is the same on any number of threads.
package kmeans
