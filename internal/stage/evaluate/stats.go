package evaluate

import (
	"math"
	"slices"
)

// mean adds in order. gonum's adds in vector lanes, which would move the last digits of a figure.
func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func standardDeviation(values []float64) float64 {
	centre := mean(values)
	squares := make([]float64, len(values))
	for i, v := range values {
		squares[i] = (v - centre) * (v - centre)
	}
	return math.Sqrt(mean(squares))
}

// percentile is the least of values that at least percent of them do not exceed.
func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}

// share is part/whole, and 1 where there was nothing to get wrong.
func share(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}
