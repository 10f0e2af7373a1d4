package table

import (
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"gossipdex/pkg/vec"
)

// Narrowing turns coordinates into float32, whose seven digits are too few for a Unix time or a
// position on Earth. Such values keep their differences if an origin among them is taken off first.
type Narrowing struct {
	// Origin is taken off each vector. It is nil if there is none.
	Origin []float64
	// Chooses has the next vectors choose the Origin.
	Chooses bool

	// recent holds centred values, each at a hash of its coordinate and of the float32 that it became.
	recent []float64
	merges []merges // of each coordinate
	rows   int
}

// merges sums up the values that became the same number as a different, recent one.
type merges struct {
	count    int
	variance float64
}

// chooseOrigin returns the median of each coordinate that would be far more exact about it, and 0 for
// the others; or nil if there is none such. The origin is itself a float32, so that zeros among large
// values stay exact.
func chooseOrigin(values []float64, dim int) []float64 {
	const sampleRows, leastGain = 63, 64
	rows := len(values) / dim
	sample := make([]float64, min(rows, sampleRows))
	var origin []float64
	for j := range dim {
		for i := range sample {
			sample[i] = values[i*rows/len(sample)*dim+j]
		}
		slices.Sort(sample)
		median := float64(float32(sample[len(sample)/2]))
		plain := roundingError(sample, 0)
		isSmallConstant := sample[0] == sample[len(sample)-1] && plain < 0.01 // such as 0.1, which has no differences to lose
		if plain > leastGain*roundingError(sample, median) && !isSmallConstant {
			origin = vec.Resized(origin, dim)
			origin[j] = median
		}
	}
	return origin
}

func roundingError(values []float64, origin float64) (worst float64) {
	for _, v := range values {
		worst = max(worst, math.Abs(v-origin-float64(float32(v-origin))))
	}
	return worst
}

// isNeeded reports whether numbers of a type may come out as anything but themselves.
func (n *Narrowing) isNeeded(t arrow.DataType) bool {
	fixed, isFixed := t.(arrow.FixedWidthDataType)
	isExact := t.ID() == arrow.FLOAT32 || isFixed && fixed.BitWidth() <= 16
	return n.Origin != nil || !isExact
}

// narrow takes whole vectors. An origin of another dimension is ignored, as the caller refuses those vectors.
func (n *Narrowing) narrow(values []float64, dim int) []float32 {
	floats := make([]float32, len(values))
	if len(values) == 0 {
		return floats
	}
	if n.Chooses {
		n.Origin, n.Chooses = chooseOrigin(values, dim), false
	}
	origin := n.Origin
	if len(origin) != dim {
		origin = make([]float64, dim)
	}
	const hashBits, hashFactor = 12, 0x9e3779b1
	n.recent = vec.Resized(n.recent, 1<<hashBits)
	n.merges = vec.Resized(n.merges, dim)
	n.rows += len(values) / dim

	// Gaps below this share of a value are the noise of float64 itself.
	const noise = 1e-14
	for at := 0; at < len(values); at += dim {
		for j, v := range values[at:][:dim] {
			centred := v - origin[j]
			narrow := float32(centred)
			floats[at+j] = narrow
			hash := math.Float32bits(narrow) * hashFactor >> (32 - hashBits)
			earlier := &n.recent[(int(hash)+j)%(1<<hashBits)]
			if gap := centred - *earlier; float32(*earlier) != narrow {
				*earlier = centred
			} else if gap*gap > noise*noise*v*v {
				n.merges[j].count++
				n.merges[j].variance += gap * gap / 2
			}
		}
	}
	return floats
}

// Blurred returns a coordinate whose differences were lost to an extent that matters beside a mean
// squared distance, or -1.
func (n *Narrowing) Blurred(meanSquare float64) int {
	const tolerated = 0.01
	byChance := 1 + n.rows/500 // any float64 values merge now and then
	return slices.IndexFunc(n.merges, func(m merges) bool {
		return m.count > byChance && m.variance > tolerated*meanSquare*float64(n.rows)
	})
}

// NewVectorsAbout is NewVectors for vectors that had an origin taken off. It gives their true values,
// as float64 if there was one.
func NewVectorsAbout(name string, m vec.Matrix, origin []float64) Column {
	if origin == nil {
		return NewVectors(name, m)
	}
	return NewFixedLists(name, NewNumbers("", m.Plus(origin)), m.Dim)
}
