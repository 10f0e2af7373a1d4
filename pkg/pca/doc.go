// Package pca finds the principal axes of vectors, on one machine ([Fit]) or as a gossip.Task over a network.
//
// # Method
//
// It is shifted subspace iteration. The first round finds the mean. In each later one, all nodes hold the same rows Q,
// a quarter more than there are axes to find and at least 16 more, and
//
//  1. each node multiplies Q by the covariance C of its own vectors X, and the products are averaged on the way to the
//     round's root;
//  2. the root solves the small eigenproblem of Q C Qᵀ, whose values are the variances along the best axes within Q,
//     and turns Q and the product to those axes;
//  3. the next Q is Q C − σQ made orthonormal, where σ is half the least of those variances, which makes the unwanted
//     directions die faster.
//
// The first Q is drawn from a seed. The run ends when the last gain, and those still to come at its rate, are a small
// share of the variance kept. A model's variances are those that the last round measured, one step before its axes.
//
// # Saving work
//
// A node multiplies as (Q Xᵀ) X, and forms no D × D matrix, unless it has so many short vectors that forming C once is
// cheaper (multiply.go). From 1,024 dimensions up, Q and the products cross the network at a byte a number.
//
// Where one node has all the vectors, the early rounds multiply a copy of them at a byte a number, and the last is in
// float32. If bytes turn out too coarse for the faintest axis, the run starts again without them (rough.go).
//
// Columns may differ in scale by many orders. So a faint axis is told from rounding error by the columns that it
// mixes, and not by the first axis (rank.go).
//
// # Private PCA
//
// [Rules.Queries] gives a differentially private PCA. It measures the vectors' scale and mean, and clips them at a
// length that spares 97% of the variance that shows through the noise, or more where data is plentiful. Up to 1,024
// dimensions, nodes then add up the whole covariance in one round. Past that they add up Q C in at most six, as each
// takes budget from the others.
//
// The run stops if noise is expected to raise the variance that the axes miss by more than privacy.MaxExcess. That
// rule cannot see a group of far vectors that is too small to show through the noise. An axis whose variance is below
// the noise is given the noise's, so that whitening does not blow it up.
package pca
