package simd

const (
	// Scales is the number of scales searched in an octave.
	Scales = 3
	// Layers is the number of blurred pictures that this takes.
	Layers = Scales + 3
)

// Neighbourhood is three successive rows of each layer of an octave.
type Neighbourhood [Layers][3][]float32

// ExtremaScratch is the working memory of Extrema.
type ExtremaScratch struct {
	rows  []float32
	found [Scales][]int32
}

// Extrema finds the columns of the middle row where a difference of layers is at least threshold in size and no
// nearer to zero than its 26 neighbours. Result s concerns layer s+2 minus layer s+1. The first and last of
// the width's columns lack neighbours and are left out. The results hold until scratch is used again.
func (k *Kernels) Extrema(rows *Neighbourhood, width int, threshold float32, scratch *ExtremaScratch) [Scales][]int32 {
	n := Padded(width)
	for layer := range rows {
		_, _, _ = rows[layer][0][n-1], rows[layer][1][n-1], rows[layer][2][n-1]
	}
	stride := n + margin
	if size := margin + 3*Scales*stride; len(scratch.rows) < size {
		scratch.rows = make([]float32, size)
		for s := range scratch.found {
			scratch.found[s] = make([]int32, n)
		}
	}
	k.envelope(scratch.rows[margin:], stride, n, rows)
	var columns [Scales][]int32
	for s, found := range scratch.found {
		centre := margin + 3*s*stride
		high, low := scratch.rows[centre+stride-1:][:n+2], scratch.rows[centre+2*stride-1:][:n+2]
		found = found[:k.peaks(found[:n], scratch.rows[centre:][:n], high, low, threshold)]
		for len(found) > 0 && int(found[len(found)-1]) >= width-1 {
			found = found[:len(found)-1]
		}
		if len(found) > 0 && found[0] == 0 {
			found = found[1:]
		}
		columns[s] = found
	}
	return columns
}

// envelopeGo writes three rows for each scale: the difference of layers, and the highest and lowest of the nine
// differences in the same column, over three rows and three scales.
func envelopeGo(dst []float32, stride, n int, rows *Neighbourhood) {
	for x := range n {
		var centre, high, low [Layers - 1]float32
		a, b, c := rows[0][0][x], rows[0][1][x], rows[0][2][x]
		for d := range centre {
			next := &rows[d+1]
			above, here, below := next[0][x]-a, next[1][x]-b, next[2][x]-c
			a, b, c = next[0][x], next[1][x], next[2][x]
			centre[d], high[d], low[d] = here, max(above, here, below), min(above, here, below)
		}
		for s := range Scales {
			at := 3*s*stride + x
			dst[at], dst[at+stride], dst[at+2*stride] = centre[s+1], max(high[s], high[s+1], high[s+2]), min(low[s], low[s+1], low[s+2])
		}
	}
}

// peaksGo lists the columns where centre reaches the envelope on both sides. high and low start one column early.
func peaksGo(found []int32, centre, high, low []float32, threshold float32) int {
	count := 0
	for x, c := range centre {
		if c >= high[x+1] && c >= threshold && c >= high[x] && c >= high[x+2] ||
			c <= low[x+1] && c <= -threshold && c <= low[x] && c <= low[x+2] {
			found[count] = int32(x)
			count++
		}
	}
	return count
}
