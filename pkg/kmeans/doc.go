// Package kmeans is k-means on one node's vectors: seeding, assignment and codeword shifting.
//
// A codebook is a matrix of words, and a word's cell is the set of vectors nearest to it.
// Assignment is exact: its shortcuts save work and never change a vector's word.
package kmeans
