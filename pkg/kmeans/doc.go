// Package kmeans is k-means on one machine's vectors. Cluster does it all in one call; the rest is its
// parts (seeding, assignment, and the Rules of iterating and shifting), which package distributed uses too.
//
// A codebook is a matrix of words, and a word's cell is the set of vectors nearest to it.
// Assignment is exact: its shortcuts save work and never change a vector's word.
package kmeans
