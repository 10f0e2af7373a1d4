package metrics

import "math"

// averagePrecision is that of the Holidays benchmark: the area under the precision-recall curve,
// by trapezoids. ranks holds the places, from 0 and in order, of the relevant items that were
// found; relevant counts those in the whole collection.
func averagePrecision(ranks []int, relevant int) float64 {
	area := 0.0
	for i, rank := range ranks {
		before, after := 1.0, float64(i+1)/float64(rank+1)
		if rank > 0 {
			before = float64(i) / float64(rank)
		}
		area += (before + after) / 2
	}
	return area / float64(relevant)
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func standardDeviation(values []float64) float64 {
	centre, squares := mean(values), make([]float64, len(values))
	for i, v := range values {
		squares[i] = (v - centre) * (v - centre)
	}
	return math.Sqrt(mean(squares))
}
