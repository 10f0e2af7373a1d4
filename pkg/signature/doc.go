// Package signature turns an image's bag of descriptors into one signature, by way of a codebook.
//
// A residual is a descriptor less its nearest word. Each encoder has a file, which declares its [Kind] and its
// defaults, and gives its formula. All work with the words alone, and most work better with the [Statistics] of the
// whole collection. Those are learnt beforehand, so a query that is encoded alone gets the same signature as it would
// among the rest.
//
// # Encoders
//
// Dense signatures are unit vectors, compared by their cosine:
//
//   - [BoW] counts each word. It learns the inverse document frequency, ln((images + 1) / images with the word).
//   - [VLAD] sums each cell's residuals. It learns the principal axes of each cell's unit residuals, and turns the sum
//     to them.
//   - [VLAT] adds the sum of the residuals' outer products, less their mean. It learns the first of those axes, and
//     the variance along each.
//   - [Fisher] has the gradients by the means and variances of a diagonal Gaussian mixture. It learns that by
//     expectation–maximisation, starting from the words.
//
// Sparse signatures have a direction for each word in use, and package search scores them:
//
//   - [ASMK] keeps the direction of the sum of the word's residuals, and learns the inverse document frequency. It
//     needs a codebook that was learnt on many descriptors a word, as the only descriptor of a cell has no residual.
//   - [Compact] keeps only the signs, after a fixed rotation that gives each bit an equal share of the information,
//     and the place of the word's largest feature. A query keeps a byte for each sign, and each descriptor under its
//     nearest few words.
//
// # Learning
//
// Every statistic follows from sums over the collection. So a [Learning] takes one round of a gossip.Task, or one for
// each step of a mixture, and a node's traffic does not grow with its data.
//
// Private learning protects one descriptor, not one image. Each node adds noise to these sums, and the run stops if
// that is expected to raise the error named here by more than privacy.MaxExcess:
//
//   - For the inverse document frequency: the images that hold each word, and all images. The error is in the weights
//     of an image's words, against their squares.
//   - For the axes: the outer products of each cell's unit residuals. The error is the variance that the axes miss, or
//     that the first quarter miss if all are kept.
//   - For the mixture: the residuals' sizes, and then each Gaussian's clipped moments in each step. The error is the
//     squared distance from the Gaussians, in their variances.
package signature
