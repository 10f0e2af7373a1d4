package simd

const (
	// Cells is the number of cells along a descriptor's side.
	Cells = 4
	// Directions is the number of bins in a cell.
	Directions = 8
	// Bins is the length of a descriptor.
	Bins = Cells * Cells * Directions

	// clip is the most that a bin may hold, as a share of the histogram's length.
	clip = 0.2
	// byteScale is the length of a quantised descriptor.
	byteScale = 512
)

// Histogram is indexed by cell row, cell column and direction, the last changing fastest.
type Histogram [Bins]float32

// cellWeights is what one row or column of a patch gives to each cell, repeated for each direction to fill a vector.
type cellWeights [Cells][Directions]float32

// angleShares splits each angle between its two nearest directions.
type angleShares [Turn][Directions]float32

// Pooling says how a patch's gradients add up into cells.
type Pooling struct {
	weights []cellWeights
	shares  *angleShares // allocated apart, which aligns it
}

// NewPooling serves patches of n × n gradients. Row or column i counts in a row or column of cells by weight(i, cell).
func NewPooling(n int, weight func(i, cell int) float32) *Pooling {
	p := &Pooling{weights: make([]cellWeights, n), shares: new(angleShares)}
	for i := range p.weights {
		for cell := range Cells {
			for direction := range Directions {
				p.weights[i][cell][direction] = weight(i, cell)
			}
		}
	}
	const width = Turn / Directions
	for angle := range p.shares {
		beyond := float32(angle%width) / width
		p.shares[angle][angle/width], p.shares[angle][(angle/width+1)%Directions] = 1-beyond, beyond
	}
	return p
}

// Pool sets dst to the histogram of a patch.
func (k *Kernels) Pool(dst *Histogram, patch *Patch, pooling *Pooling) {
	n := len(pooling.weights) * patch.Side
	*dst = Histogram{}
	k.pool(dst, patch.Magnitudes[:n], patch.Angles[:n], patch.Side, pooling.weights[:patch.Side-2], pooling.shares)
}

func poolGo(dst *Histogram, magnitudes []float32, angles []int32, side int, weights []cellWeights, shares *angleShares) {
	for y := range weights {
		var row [Cells][Directions]float32
		for x := range weights {
			magnitude, angle := magnitudes[y*side+x], uint8(angles[y*side+x])
			first := angle / (Turn / Directions)
			second := (first + 1) % Directions
			a, b := magnitude*shares[angle][first], magnitude*shares[angle][second]
			for cell := range row {
				w := weights[x][cell][0]
				row[cell][first] += w * a
				row[cell][second] += w * b
			}
		}
		for cell := range Cells {
			if w := weights[y][cell][0]; w != 0 {
				for i := range Cells * Directions {
					dst[cell*Cells*Directions+i] += w * row[i/Directions][i%Directions]
				}
			}
		}
	}
}

// Quantize clips the histogram and rounds it to bytes at a length of byteScale, after taking square roots if root is set.
// It spoils src.
func (k *Kernels) Quantize(dst *[Bins]uint8, src *Histogram, root bool) { k.quantize(dst, src, root) }

// tiny stands in for the length of an empty histogram, which then stays empty.
const tiny = 1e-20

func quantizeGo(dst *[Bins]uint8, src *Histogram, root bool) {
	limit := clip * src.length()
	for i, v := range src {
		if src[i] = min(v, limit); root {
			src[i] = sqrt(src[i])
		}
	}
	scale := byteScale / max(src.length(), tiny)
	for i, v := range src {
		dst[i] = uint8(min(v*scale+0.5, 255))
	}
}

func (h *Histogram) length() float32 {
	var squared float32
	for _, v := range h {
		squared += v * v
	}
	return sqrt(squared)
}
