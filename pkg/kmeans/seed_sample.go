package kmeans

import (
	"math/rand/v2"
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// sample stands for a larger set of vectors: each row for a number of them in proportion to its weight.
type sample struct {
	x      vec.Matrix
	weight []float32 // at most 1
}

// On SIFT descriptors, Lloyd's iterations end no lower from the seeds of a larger sample.
const (
	sampleRowsPerWord = 16
	minSampleRows     = 1 << 14
)

// drawSample takes enough rows to seed k words. A uniform sample would miss the small, far
// clusters that k-means++ is good at finding. So half of a row's chance is uniform, and half
// follows its squared distance to a rough codebook; its weight is the inverse of its chance.
func drawSample(rows *kernel.Index, k int, rng *rand.Rand) sample {
	size := max(sampleRowsPerWord*k, minSampleRows)
	if rows.Rows() <= size {
		return evenSample(rows, rows.Rows(), func(i int) int { return i })
	}
	picked, weight := pickByDistance(roughDistances(rows, k, rng), size, rng)
	return sample{gather(new([]float32), rows, picked), weight}
}

// evenSample gives equal weights to the rows that pick names.
func evenSample(rows *kernel.Index, size int, pick func(i int) int) sample {
	picked := make([]int32, size)
	for i := range picked {
		picked[i] = int32(pick(i))
	}
	return sample{gather(new([]float32), rows, picked), slices.Repeat([]float32{1}, size)}
}

// roughDistances is each row's squared distance to a codebook seeded on a uniform sample.
func roughDistances(rows *kernel.Index, k int, rng *rand.Rand) []float32 {
	// A scan with more words would cost a fair part of all of Lloyd's iterations.
	const maxWords = 256
	anyRow := func(int) int { return rng.IntN(rows.Rows()) }
	uniform := evenSample(rows, sampleRowsPerWord*maxWords, anyRow)
	_, distance := nearest(rows, seedSample(uniform, rows.Row(anyRow(0)), min(k, maxWords), rng))
	return distance
}

// pickByDistance lays the rows' chances end to end, and takes a row from each unit of length.
func pickByDistance(distance []float32, size int, rng *rand.Rand) (picked []int32, weight []float32) {
	var sum float64
	for _, d := range distance {
		sum += float64(d)
	}
	uniform, perDistance := float64(size)/2/float64(len(distance)), 0.0
	if sum > 0 {
		perDistance = float64(size) / 2 / sum
	}
	var reached, units float64
	next := rng.Float64()
	for i, d := range distance {
		chance := min(1, uniform+perDistance*float64(d))
		times := 0.0
		for reached += chance; next < reached; next = units + rng.Float64() {
			times, units = times+1, units+1
		}
		if times > 0 {
			picked = append(picked, int32(i))
			weight = append(weight, float32(times*uniform/chance/2))
		}
	}
	return picked, weight
}
