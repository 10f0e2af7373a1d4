package kernel

import (
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
	"gossipdex/pkg/vec"
)

const (
	// squareLines lines of a panel of bytes hold as many coordinates as it has rows.
	squareLines = PanelRows / 4
	// slabRows rows are multiplied at a time, which bounds the working memory.
	slabRows = 8 * chunkSize
)

type square = [squareLines]byteLine

// Rounded is a matrix X at a byte a number. It multiplies by XᵀX to about two digits, several times
// faster than floats do.
type Rounded struct {
	dim int
	// steps has what one is worth in each row, and zeros up to a whole panel.
	steps []float32
	// squares holds one panel after another, each padded to whole squares.
	squares []square
}

// NewRounded rounds the rows that read writes, each to a step of its own. It calls read on all cores,
// but on one for each run of PanelRows.
func NewRounded(rows, dim int, read func(i int, row []float32)) *Rounded {
	width, panels := roundUp(dim, PanelRows), vec.CeilDiv(rows, PanelRows)
	m := &Rounded{dim, make([]float32, panels*PanelRows), make([]square, panels*width/PanelRows)}
	spill.Prefer(vec.Reinterpret[byte](m.squares))
	zeros, centre := make([]float32, width), slices.Repeat([]uint8{zeroStep}, width)
	floats, bytes := make([][]float32, parallel.Workers()), make([][]uint8, parallel.Workers())
	parallel.For(panels, func(worker, p int) {
		floats[worker], bytes[worker] = vec.Resized(floats[worker], width), vec.Resized(bytes[worker], PanelRows*width)
		row, first := floats[worker], p*PanelRows
		rounded := vec.Matrix{Dim: width, Bytes: bytes[worker][:min(PanelRows, rows-first)*width]}
		for i := range rounded.Rows() {
			read(first+i, row[:dim])
			step, inverse := stepFor(use.largestGap(row, zeros), zeroStep-1)
			use.narrow(rounded.Slice(i, i+1).Bytes, row, zeros, inverse)
			m.steps[first+i] = step
		}
		var at starts
		all := whole(rounded)
		all.locate(&at, 0)
		use.centreBytes(new(line), pack(vec.Reinterpret[byteLine](m.panel(p)), &at, 0, width), centre) // arm64 changes the panel
	})
	return m
}

// stepFor gives the step at which the largest magnitude becomes limit, or zeros if it is next to nothing.
func stepFor(largest, limit float32) (step, inverse float32) {
	const least = 1e-30
	if largest < least {
		return 0, 0
	}
	return largest / limit, limit / largest
}

func (m *Rounded) panel(p int) []square {
	across := vec.CeilDiv(m.dim, PanelRows)
	return m.squares[p*across:][:across]
}

// Noise estimates the variance that rounding adds to each coordinate. A long row counts for much, as
// it coarsens the products of the rows beside it.
func (m *Rounded) Noise() float64 {
	var total float64
	for steps := range slices.Chunk(m.steps, chunkSize) {
		var squares, largest float64
		for _, step := range steps {
			square := float64(step) * float64(step)
			squares, largest = squares+square, max(largest, square)
		}
		if count := float64(len(steps)); squares > 0 {
			total += count * largest * largest / (squares / count)
		}
	}
	return total / float64(len(m.steps)) / 12 // the variance of an even spread over one step
}

// AddScatterProduct adds weight · q XᵀX to out. It works on all cores, and its result does not depend on their number.
func (m *Rounded) AddScatterProduct(out []float32, q vec.Matrix, weight float32) {
	require(!q.IsBytes() && q.Dim == m.dim && len(out) == len(q.Floats), unequalLengths)
	var axes, weights roundedWords
	var along vec.Matrix
	axes.round(q)
	scratch := make([]roundedScratch, parallel.Workers())
	for first := 0; first < len(m.steps); first += slabRows {
		steps := m.steps[first:min(first+slabRows, len(m.steps))]
		along = vec.Matrix{Dim: len(steps), Floats: vec.Resized(along.Floats, q.Rows()*len(steps))}
		parallel.For(len(steps)/PanelRows, func(worker, p int) {
			sums := m.timesRows(&scratch[worker], &axes, first/PanelRows+p)
			var scales line // one step for this product, and one for the next
			for i, step := range steps[p*PanelRows:][:PanelRows] {
				scales[i] = weight * step * step
			}
			for j := range q.Rows() {
				row, sum := (*line)(along.Row(j)[p*PanelRows:]), &sums[j]
				for i := range row {
					row[i] = scales[i] * sum[i]
				}
			}
		})
		weights.round(along)
		parallel.For(vec.CeilDiv(m.dim, PanelRows), func(worker, column int) {
			sums := m.timesColumns(&scratch[worker], &weights, first/PanelRows, len(steps)/PanelRows, column)
			for j := range q.Rows() {
				row := out[j*m.dim:][column*PanelRows : min((column+1)*PanelRows, m.dim)]
				add(row, sums[j][:len(row)])
			}
		})
	}
}

// timesRows gives the products of the words with the rows of a panel, in steps.
func (m *Rounded) timesRows(s *roundedScratch, words *roundedWords, p int) []line {
	s.reset(words)
	panel := m.panel(p)
	for lo := 0; lo < len(panel); lo += chunkSquares {
		hi := min(lo+chunkSquares, len(panel))
		s.ahead = s.ahead[:0]
		for next := hi; next < min(hi+chunkSquares, len(panel)); next++ {
			s.expect(&panel[next])
		}
		s.multiply(words, lo/chunkSquares, panel[lo:hi])
	}
	return s.sums
}

// timesColumns gives the products of the words with a square's width of columns, down count panels from the first.
func (m *Rounded) timesColumns(s *roundedScratch, words *roundedWords, first, count, column int) []line {
	s.reset(words)
	for lo := 0; lo < count; lo += chunkSquares {
		hi := min(lo+chunkSquares, count)
		for p := lo; p < hi; p++ {
			use.turn(&s.turned[p-lo], &m.panel(first + p)[column])
		}
		s.ahead = s.ahead[:0]
		for next := hi; next < min(hi+chunkSquares, count); next++ {
			s.expect(&m.panel(first + next)[column])
		}
		s.multiply(words, lo/chunkSquares, s.turned[:hi-lo])
	}
	return s.sums
}

// turnPlain transposes a square: its columns become the lanes.
func turnPlain(out, in *square) {
	for row := range PanelRows {
		for column := range PanelRows {
			out[row/4][column][row%4] = in[column/4][row][column%4]
		}
	}
}
