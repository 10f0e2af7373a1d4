package kernel

import "math"

// centreWordPlain writes -2 (word-centre). It returns |word-centre|² and the largest magnitude written.
func centreWordPlain(out, word, centre []float32) (squares, largest float32) {
	for i, v := range word {
		out[i] = -2 * (v - centre[i])
		largest = max(largest, out[i], -out[i])
	}
	return squaredDistancePlain(word, centre), largest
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

// siftPlain writes a hit for each listed word that is within the limit in some lane, and gives
// each lane one such word. It returns the number of hits, and the lanes that have several words.
func siftPlain(hits []hit, word *[PanelRows]int32, scores []line, list []int32, limit *line) (count int, contested uint64) {
	clear(word[:])
	var seen uint64
	for n, j := range list {
		var lanes uint64
		for i, score := range &scores[n] {
			if score <= limit[i] {
				lanes |= 1 << i
				word[i] = j
			}
		}
		if lanes != 0 {
			hits[count] = hit{lanes, uint64(j)}
			count++
		}
		contested |= seen & lanes
		seen |= lanes
	}
	return count, contested
}
