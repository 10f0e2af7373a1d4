package kernel

import "math"

// measureGapsPlain writes each listed word's gap: by how many units, at least, its distance
// exceeds the radius in every lane.
func measureGapsPlain(gaps []uint16, scores []line, list []int32, terms []term, floor, radius *line, tiny, understate, perUnit float32) {
	for n, j := range list {
		least := float32(math.Inf(1))
		for i, score := range &scores[n] {
			least = min(least, sqrt(max(score+floor[i], tiny))*understate-radius[i])
		}
		gaps[j] = uint16(min(max((least-terms[j].rounding)*perUnit, 0), math.MaxUint16))
	}
}

// shrinkGapsPlain takes drift and rise from gaps, and sets a bit of closed for each that is used up.
func shrinkGapsPlain(closed []uint64, gaps, drift []uint16, rise int) {
	clear(closed)
	for j, gap := range gaps {
		if gaps[j] = uint16(max(0, int(gap)-int(drift[j])-rise)); gaps[j] == 0 {
			closed[j/gapsPerMask] |= 1 << (j % gapsPerMask)
		}
	}
}

// mergeGapsPlain lowers dst to src.
func mergeGapsPlain(dst, src []uint16) {
	for j, gap := range src {
		dst[j] = min(dst[j], gap)
	}
}

// measureMarginsPlain writes the share keep of how far each lane's second best word lies beyond its radius.
func measureMarginsPlain(margin *line, scores []line, floor, radius *line, understate, keep float32) {
	first, second := unscored, unscored
	for n := range scores {
		for i, score := range &scores[n] {
			if score < second[i] {
				first[i], second[i] = min(first[i], score), max(first[i], score)
			}
		}
	}
	for i, score := range second {
		margin[i] = keep * (sqrt(max(0, score+floor[i]))*understate - radius[i])
	}
}
