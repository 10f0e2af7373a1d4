package kernel

import (
	"math"

	"gossipdex/pkg/vec"
)

// screen is a codebook in the form that gives approximate distances fastest.
//
// With a centre m, a word c is replaced by ĉ: c itself for floats, and m plus a multiple of an
// int8 vector for bytes. A vector x, at n = |x-m| from the centre, gives the word the score
//
//	s = |ĉ-m|² - 2 (ĉ-m)·(x-m),  so that  s + n² ≈ d̂²,  where d̂ = |x-ĉ|.
//
// Two errors part that from the true distance d, and slack bounds both:
//
//	|s + n² - d̂²| ≤ γ (n + |ĉ-m|)² + tiny ≤ 8γ n² + 2γ d̂² + tiny   float32 arithmetic
//	|d - d̂| ≤ |c-ĉ| ≤ min(e, ρ (n + d̂ + 1))                        rounding to int8
//
// e is the largest |c-ĉ|, and ρ the largest |c-ĉ| / (|ĉ-m| + 1). The second form keeps a far
// word, with its large e, from blurring the others.
type screen struct {
	isBytes    bool
	centre     []float32 // for bytes: whole numbers, and zeros up to the stride
	byteCentre []uint8
	floats     []float32 // -2 (c-m) for each word; for bytes, only the words being rounded
	ints       []int8
	stride     int // from one word to the next, in units of four bytes
	terms      []term
	slack      slack
}

// term is what turns a word's product with a vector into its score.
type term = struct {
	start       uint32 // the bits of the sum's first value: |c-m|² for floats, -word·m for bytes
	scale, bias float32
	rounding    float32 // at least |c-ĉ|
}

type slack = struct {
	grow     float32 // 1/(1-2γ)
	perNorm  float32 // 8γ
	tiny     float32
	rounding float32 // 2e
	share    float32 // ρ
	stretch  float32 // 1/(1-ρ)
}

const (
	// epsilon is the relative error of one float32 operation.
	epsilon = 0x1p-24
	// tiny is more than underflow can take from a sum of squares.
	tiny = 1e-30
	// roundingBatch is how many words are rounded together.
	roundingBatch = 16
	// maxByteDim keeps a sum of products of bytes within an int32.
	maxByteDim = 1 << 15
)

// scoresAsBytes reports whether x is scored in integers.
func scoresAsBytes(x vec.Matrix) bool { return x.IsBytes() && x.Dim <= maxByteDim }

// centreOn puts the centre amid rows: at the median of three means, which one far row cannot move.
// Any centre gives exact results; a good one spares rechecks.
func (s *screen) centreOn(rows vec.Matrix, isBytes bool) {
	const rowsPerMean = 4
	dim, n := rows.Dim, rows.Rows()
	s.floats = vec.Resized(s.floats, 3*dim)
	clear(s.floats)
	for i := range 3 * rowsPerMean {
		row := rows.Floats[i*n/(3*rowsPerMean)*dim:][:dim]
		Blend(s.floats[i/rowsPerMean*dim:][:dim], row, 1/float32(i%rowsPerMean+1))
	}
	s.isBytes, s.centre = isBytes, vec.Resized(s.centre, roundUp(dim, pieceBytes))
	s.byteCentre = vec.Resized(s.byteCentre, len(s.centre))
	clear(s.centre)
	clear(s.byteCentre)
	for d := range dim {
		a, b, c := s.floats[d], s.floats[dim+d], s.floats[2*dim+d]
		if isBytes {
			s.setByteCentre(d, median(int64(a+0.5), int64(b+0.5), int64(c+0.5)))
		} else {
			s.centre[d] = median(a, b, c)
		}
	}
}

// narrowSteps moves the centre of bytes towards the middle of each coordinate's range, as a word's
// step, and so its rounding, follows its largest offset. A far word can move it only so far that
// the step of a typical word grows by half.
func (s *screen) narrowSteps(words vec.Matrix) {
	const samples = 3
	dim, n := words.Dim, words.Rows()
	s.floats = vec.Resized(s.floats, 2*dim)
	low, high := s.floats[:dim], s.floats[dim:]
	var doubled [samples]float32
	for i := range doubled {
		_, doubled[i] = use.centreWord(low, words.Row(i*n/samples), s.centre)
	}
	most := int64(min(median(doubled[0], doubled[1], doubled[2])/4, math.MaxUint8))
	copy(low, words.Floats)
	copy(high, words.Floats)
	for j := 1; j < n; j++ {
		use.widenRange(low, high, words.Row(j))
	}
	for d, was := range s.byteCentre[:dim] {
		s.setByteCentre(d, median(int64(was)-most, int64((low[d]+high[d]+1)/2), int64(was)+most))
	}
}

func (s *screen) setByteCentre(d int, value int64) {
	s.byteCentre[d] = uint8(median(0, value, math.MaxUint8))
	s.centre[d] = float32(s.byteCentre[d])
}

func median[T int64 | float32](a, b, c T) T { return max(min(a, b), min(max(a, b), c)) }

// sumError bounds the relative error of a distance between two rows, with room for the few
// operations that make a bound of it.
func sumError(dim int) float32 { return float32(dim/8+48) * epsilon }

// setWords prepares words, once the centre is set.
func (s *screen) setWords(words vec.Matrix) {
	s.terms = vec.Resized(s.terms, words.Rows())
	gamma := sumError(words.Dim)
	var rounding, share float32
	if s.isBytes {
		rounding, share = s.roundWords(words, gamma)
	} else {
		s.centreWords(words)
		gamma += float32(words.Dim+words.Dim/8) * epsilon
	}
	s.slack = slack{
		grow: 1 / max(0, 1-2*gamma), perNorm: 8 * gamma, tiny: tiny,
		rounding: 2 * rounding, share: share, stretch: float32(math.Inf(1)),
	}
	if share < 0.5 {
		s.slack.stretch = 1 / (1 - share)
	}
}

func (s *screen) centreWords(words vec.Matrix) {
	dim := words.Dim
	s.stride, s.floats = dim, vec.Resized(s.floats, len(words.Floats))
	for j := range s.terms {
		squares, _ := use.centreWord(s.floats[j*dim:][:dim], words.Floats[j*dim:][:dim], s.centre)
		s.terms[j] = term{start: math.Float32bits(squares)}
	}
}

// roundWords gives each word a step of its own, and returns e and ρ.
func (s *screen) roundWords(words vec.Matrix, gamma float32) (rounding, share float32) {
	dim, padded := words.Dim, len(s.centre)
	s.stride, s.ints = padded/4, vec.Resized(s.ints, len(s.terms)*padded)
	s.floats = vec.Resized(s.floats, roundingBatch*padded)
	clear(s.floats)
	// Each stage is a long chain of dependent steps, which the processor overlaps only between words.
	for first := 0; first < len(s.terms); first += roundingBatch {
		terms := s.terms[first:min(first+roundingBatch, len(s.terms))]
		var inverse [roundingBatch]float32
		for i := range terms {
			_, largest := use.centreWord(s.floats[i*padded:], words.Floats[(first+i)*dim:][:dim], s.centre)
			if terms[i].scale = 0; largest > tiny {
				terms[i].scale, inverse[i] = largest/use.wordLimit, use.wordLimit/largest
			}
		}
		for i := range terms {
			t := &terms[i]
			lost, squares, dot := use.roundWord(s.ints[(first+i)*padded:][:padded], s.floats[i*padded:], s.centre, t.scale, inverse[i])
			// What was rounded is -2 (c-m), hence the quarters.
			t.start, t.bias, t.rounding = uint32(-dot), t.scale*t.scale*float32(squares)/4, lost/4
		}
	}
	for j := range s.terms {
		t := &s.terms[j]
		size := sqrt(t.bias)
		t.rounding = sqrt(t.rounding)*(1+gamma) + 4*epsilon*size
		if t.rounding > rounding {
			rounding = t.rounding
		}
		if relative := t.rounding / (size + 1); relative > share {
			share = relative
		}
	}
	return rounding, share
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// linesPerPanel is the room that load needs.
func (s *screen) linesPerPanel(dim int) int {
	if s.isBytes {
		return linesFor(dim)
	}
	return linesFor(4 * dim)
}

// load packs rows of the screen's element type into a panel, and writes their n².
func (s *screen) load(panel []byteLine, norms *line, at *starts, rowBytes int) {
	panel = pack(panel, at, 0, rowBytes)
	if s.isBytes {
		use.centreBytes(norms, panel, s.byteCentre)
	} else {
		use.centreFloats(norms, vec.Reinterpret[line](panel), s.centre)
	}
}

// score writes a line of scores for each word of list, which is whole tiles, and lowers lowest to them.
func (s *screen) score(scores []line, list []int32, panel []byteLine, lowest *line, next ahead) {
	if scores = scores[:len(list)]; s.isBytes {
		use.scoreBytes(scores, list, panel, s.ints, s.stride, s.terms, lowest, next)
	} else {
		use.scoreFloats(scores, list, vec.Reinterpret[line](panel), s.floats, s.stride, s.terms, lowest, next)
	}
}
