// Package kernel holds the toolkit's inner loops: the search for nearest words, inner products,
// and arithmetic on whole vectors.
//
// Each routine has a plain Go twin, AVX2 and AVX-512 forms on amd64 and NEON forms on arm64, of
// which package isa picks one at start-up. Sums may round differently from one form to another, but
// never from one call to another. Coordinates must be finite and at most 1e15 in magnitude. Like
// indexing, the functions panic on arguments whose sizes do not fit.
package kernel
