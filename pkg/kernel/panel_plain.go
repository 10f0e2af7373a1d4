package kernel

import (
	"math"
	"unsafe"
)

// packPlain transposes the rows from offset on, four bytes at a time. The assembly takes only
// whole pieces, and at least one.
func packPlain(panel []byteLine, at *starts, offset int) {
	for d := range panel {
		for i, start := range at {
			panel[d][i] = *(*[4]uint8)(unsafe.Add(unsafe.Pointer(start), offset+4*d))
		}
	}
}

// centreBytesPlain writes each lane's squared distance to centre. The panel stays as it is.
func centreBytesPlain(norms *line, panel []byteLine, centre []uint8) {
	for i := range norms {
		var sum int32
		for d := range panel {
			for b, v := range panel[d][i] {
				offset := int32(v) - int32(centre[4*d+b])
				sum += offset * offset
			}
		}
		norms[i] = float32(sum)
	}
}

// centreFloatsPlain takes centre from each lane, and writes the squared norms of what is left.
func centreFloatsPlain(norms *line, panel []line, centre []float32) {
	*norms = line{}
	for d := range panel {
		for i := range norms {
			panel[d][i] -= centre[d]
			norms[i] += panel[d][i] * panel[d][i]
		}
	}
}

// scoreBytesPlain writes a line of bias + scale·(start + word·lane) for each listed word, and lowers
// lowest to them. Words are stride·4 bytes apart. The list is whole tiles, and not empty. The last
// argument is an ahead.
func scoreBytesPlain(scores []line, list []int32, panel []byteLine, words []int8, stride int, terms []term, lowest *line, _ []uintptr) {
	for n, j := range list {
		var sums [PanelRows]int32
		for d := range panel {
			w := words[4*(int(j)*stride+d):][:4]
			w0, w1, w2, w3 := int32(w[0]), int32(w[1]), int32(w[2]), int32(w[3])
			for i := range sums {
				x := &panel[d][i]
				sums[i] += w0*int32(x[0]) + w1*int32(x[1]) + w2*int32(x[2]) + w3*int32(x[3])
			}
		}
		t := terms[j]
		for i, sum := range sums {
			scores[n][i] = t.bias + t.scale*float32(int32(t.start)+sum)
		}
		lower(lowest, &scores[n])
	}
}

// scoreFloatsPlain is like scoreBytesPlain, for start + word·lane, where start holds a float's bits.
func scoreFloatsPlain(scores []line, list []int32, panel []line, words []float32, stride int, terms []term, lowest *line, _ []uintptr) {
	for n, j := range list {
		scores[n] = products(panel, words[int(j)*stride:], math.Float32frombits(terms[j].start))
		lower(lowest, &scores[n])
	}
}

// addDotsPlain adds word·lane to a line of scores for each listed word.
func addDotsPlain(scores []line, list []int32, panel []line, words []float32, stride int, _ []uintptr) {
	for n, j := range list {
		for i, sum := range products(panel, words[int(j)*stride:], 0) {
			scores[n][i] += sum
		}
	}
}

func products(panel []line, word []float32, start float32) (sums line) {
	for i := 0; i < PanelRows; i += 4 {
		s0, s1, s2, s3 := start, start, start, start
		for d, w := range word[:len(panel)] {
			x := panel[d][i : i+4]
			s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
		}
		sums[i], sums[i+1], sums[i+2], sums[i+3] = s0, s1, s2, s3
	}
	return sums
}

func lower(lowest, scores *line) {
	for i, score := range scores {
		if score < lowest[i] {
			lowest[i] = score
		}
	}
}

// gainsPlain writes, for each line of scores, the weighted sum of how far they lie under ceiling.
func gainsPlain(out []float32, scores []line, ceiling, weight *line) {
	for n := range out {
		out[n] = 0
		for i, score := range &scores[n] {
			out[n] += weight[i] * max(0, ceiling[i]-score)
		}
	}
}
