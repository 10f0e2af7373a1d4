// Package privacy makes all that a node sends about its data (ε, δ)-differentially private, for any one of its
// vectors. Exact sums would not do: two successive reports on a cell show the vector that entered it.
//
// # Noisy sums
//
// A [Query] sees the data only as sums, which it asks for in rounds, and to which each vector adds at most length 1.
// Each node adds Gaussian noise to its own sums before they leave it, so the guarantee holds even if all other nodes
// work together. It then rounds them, as the low bits of floats can give their noise away (Mironov, 2012). The noise
// comes from ChaCha8, under a secret that never leaves the node.
//
// A [Survey] finds the scale of vectors of which nothing is known, and a [Clipper] cuts them to it. Packages
// kmeans/private, pca, signature and train/columns have the queries. One whose noise would add more than [MaxExcess]
// to the error ends with a [Shortage].
//
// # The budget
//
// A round whose noise has variance v costs 1/v, and costs add up. Their total is the μ² of Gaussian differential
// privacy (Dong, Roth and Su, 2022), even if each round is chosen from the answers before it (Smith and Thakurta,
// 2022). [Budget] turns an ε into the total that it allows at [Delta], and a node refuses any round that would pass
// that.
//
// Names, such as the values of a category, are not sums. A [Lister] sends one only if its noisy count passes a mark
// that one vector alone is unlikely to reach (Gopi and others, 2020). A thousandth of δ is kept for that chance.
//
// # Retries and restarts
//
// A node writes each charge to its [Ledger] before it answers. Its noise follows from the secret, the question and the
// cost. So if it is asked the same again, it sends the same answer, which tells nothing new and costs nothing.
//
// After a partition or a restart it may be asked new questions. It then spreads what it has left over the remaining
// rounds, or sits them out if that is under a fifth of what they need. A private task is never reopened, as that would
// spend more.
//
// # The audit
//
// pkg/train/audit_test.go plays an eavesdropper who knows all but one of a node's vectors, and sees all its reports.
// It guesses by the likelihood ratio, which no test can better, and must do no better than the budget allows.
package privacy
