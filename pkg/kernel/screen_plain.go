package kernel

import (
	"math"

	"gossipdex/pkg/vec"
)

// centreWordPlain writes -2 (word-centre). It returns |word-centre|² and the largest magnitude written.
func centreWordPlain(out, word, centre []float32) (squares, largest float32) {
	for i, v := range word {
		out[i] = -2 * (v - centre[i])
		largest = max(largest, out[i], -out[i])
	}
	return squaredDistancePlain(word, centre), largest
}

// widenRangePlain lowers low, and raises high, to x.
func widenRangePlain(low, high, x []float32) {
	for i, v := range x {
		low[i], high[i] = min(low[i], v), max(high[i], v)
	}
}

// roundWordPlain writes q, the whole numbers nearest to x·inverse, and returns |x - step·q|², |q|²
// and q·centre. The length is a multiple of 16.
func roundWordPlain(out []int8, x, centre []float32, step, inverse float32) (lost float32, squares, dot int32) {
	var sum float64
	for i := range out {
		q := int32(math.RoundToEven(float64(x[i] * inverse)))
		rest := float64(x[i]) - float64(step)*float64(q)
		out[i], sum, squares, dot = int8(q), sum+rest*rest, squares+q*q, dot+q*int32(centre[i])
	}
	return float32(sum), squares, dot
}

// reachPlain turns each lane's lowest score and n² into
//   - radius, which bounds d̂ and d for any word that could be the nearest,
//   - limit, the highest score that such a word can have, and
//   - floor, which added to a score gives at most (1+2γ) d̂².
func reachPlain(radius, limit, floor, lowest, norms *line, s *slack) {
	for i, norm := range norms {
		noise := s.perNorm*norm + s.tiny
		r := sqrt(max(0, lowest[i]+norm+noise) * s.grow)
		relative := (r + s.share*(2*(sqrt(norm)+1)+r)) * s.stretch
		radius[i] = min(r+s.rounding, relative) * s.grow
		floor[i] = norm - noise
		limit[i] = radius[i]*radius[i] - floor[i]
	}
}

// siftPlain gives each lane the set of places in scores that are within its limit, and one of those
// places, which only a lane with just one may rely on. It returns, as bits, the lanes that have more
// than most of them, which is 0 or 1.
func siftPlain(sets []setLine, place *[PanelRows]int32, scores []line, limit *line, most int32) (crowded uint64) {
	clear(place[:])
	clear(sets[:vec.CeilDiv(len(scores), wordsPerSet)])
	var count [PanelRows]int32
	for n := range scores {
		for i, score := range &scores[n] {
			if score <= limit[i] {
				sets[n/wordsPerSet][i] |= 1 << (n % wordsPerSet)
				place[i] = int32(n)
				if count[i]++; count[i] > most {
					crowded |= 1 << i
				}
			}
		}
	}
	return crowded
}
