// Package clustering judges and describes a division of vectors into clusters: how well they are
// separated, how they agree with labels, and what sets each apart.
//
// A cluster is named by its word in the codebook.
package clustering

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Silhouettes gives that of each vector (Rousseeuw, 1987):
//
//	(b − a) / max(a, b)
//
// where a is its mean Euclidean distance to the others of its cluster, and b that to the nearest other
// cluster. As in scikit-learn, a vector that is alone in its cluster has 0, and there are none unless
// there are several clusters, and fewer than vectors.
func Silhouettes(x vec.Matrix, words []int32) []float64 {
	order := batch.Range(len(words))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(words[a], words[b]) })
	sorted := vec.Matrix{Dim: x.Dim, Floats: make([]float32, 0, len(order)*x.Dim)}
	var ends []int
	for i, row := range order {
		sorted.Floats = x.Slice(row, row+1).AppendFloats(sorted.Floats)
		if i+1 == len(order) || words[order[i+1]] != words[row] {
			ends = append(ends, i+1)
		}
	}
	if len(ends) < 2 || len(ends) == len(words) {
		return nil
	}
	silhouettes := make([]float64, len(words))
	eachRowOfDistances(sorted, func(i int, distances []float32) { silhouettes[order[i]] = silhouette(i, distances, ends) })
	return silhouettes
}

// silhouette is that of vector i, among vectors that are in order of their clusters, each of which has an end.
func silhouette(i int, distances []float32, ends []int) float64 {
	own, nearest := 0.0, math.Inf(1)
	start := 0
	for _, end := range ends {
		sum := 0.0
		for _, d := range distances[start:end] {
			sum += float64(d)
		}
		switch size := float64(end - start); {
		case i < start || i >= end:
			nearest = min(nearest, sum/size)
		case size == 1:
			return 0
		default:
			own = sum / (size - 1)
		}
		start = end
	}
	if own == nearest {
		return 0
	}
	return (nearest - own) / max(own, nearest)
}

// eachRowOfDistances calls visit, on all cores, with those from each vector to all.
//
// Most come from inner products about the mean, as |a|² + |b|² − 2a·b. Where that cancels, and so has
// lost digits, the two vectors are subtracted instead.
func eachRowOfDistances(x vec.Matrix, visit func(i int, distances []float32)) {
	const tileRows, mostCancellation = 96, 8
	n := x.Rows()
	centred, squares := aboutMean(x)
	tiles := make([][]float32, parallel.Workers())
	parallel.For(vec.CeilDiv(n, tileRows), func(worker, tile int) {
		lo, hi := tile*tileRows, min((tile+1)*tileRows, n)
		tiles[worker] = vec.Resized(tiles[worker], (hi-lo)*n)
		kernel.Dots(centred.Slice(lo, hi), centred, tiles[worker])
		for i := lo; i < hi; i++ {
			row := tiles[worker][(i-lo)*n:][:n]
			for j, dot := range row {
				sizes := squares[i] + squares[j]
				square := float32(sizes - 2*float64(dot))
				if mostCancellation*float64(square) < sizes {
					square = kernel.SquaredDistance(x.Row(i), x.Row(j))
				}
				row[j] = float32(math.Sqrt(float64(square)))
			}
			visit(i, row)
		}
	})
}

// aboutMean gives vectors less their mean, and their squared lengths then.
func aboutMean(x vec.Matrix) (centred vec.Matrix, squares []float64) {
	mean := make([]float64, x.Dim)
	for i := range x.Rows() {
		for j, value := range x.Row(i) {
			mean[j] += float64(value) / float64(x.Rows())
		}
	}
	centred = x.Recentred(nil, mean)
	squares = make([]float64, x.Rows())
	for i := range squares {
		for _, value := range centred.Row(i) {
			squares[i] += float64(value) * float64(value)
		}
	}
	return centred, squares
}
