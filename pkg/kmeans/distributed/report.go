package distributed

import (
	"gossipdex/internal/quantise"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// passReport is a kmeans.Pass without its empty cells. The means are either exact, or rounded as
// differences from their words.
type passReport struct {
	cells     []reportedCell
	isRounded bool
	exact     []float32
	rounded   quantise.Blocks
	kmeans.Comparison
	// stale counts the vectors whose cells were restated from an older pass.
	stale int
}

type reportedCell struct {
	word, count int
	distortion  float64
}

func newPassReport(pass kmeans.Sparse, errors kmeans.Comparison, words vec.Matrix, isRounded bool) *passReport {
	filled := 0
	for _, count := range pass.Count {
		filled += int(min(1, count))
	}
	r := &passReport{cells: make([]reportedCell, 0, filled), isRounded: isRounded, Comparison: errors}
	if isRounded {
		r.rounded = quantise.NewBlocks(filled*words.Dim, words.Dim)
	} else {
		r.exact = make([]float32, 0, filled*words.Dim)
	}
	means := vec.Matrix{Dim: words.Dim, Floats: pass.Mean}
	for i, word := range pass.Word {
		if pass.Count[i] < 1 {
			continue
		}
		r.cells = append(r.cells, reportedCell{int(word), int(pass.Count[i]), pass.Distortion[i]})
		if isRounded {
			r.rounded.Append(means.Row(i), words.Row(int(word)))
		} else {
			r.exact = append(r.exact, means.Row(i)...)
		}
	}
	return r
}

func (r *passReport) Encode(e *wire.Encoder) {
	e.Uint(uint64(len(r.cells)))
	for _, cell := range r.cells {
		e.Uint(uint64(cell.word))
		e.Uint(uint64(cell.count))
		e.Float64s(cell.distortion)
	}
	e.Float64s(r.Now, r.Then)
	e.Uint(uint64(r.stale))
	if e.Bool(r.isRounded) {
		r.rounded.Encode(e)
	} else {
		e.Float32s(r.exact...)
	}
}

// addUp adds reports on words into sum, whose memory it reuses.
func addUp(sum *kmeans.Sparse, reports []gossip.Report, words vec.Matrix) (errors kmeans.Comparison) {
	var reported []int32
	for _, report := range reports {
		for _, cell := range report.(*passReport).cells {
			reported = append(reported, int32(cell.word))
		}
	}
	places := sum.Occupy(words, reported)
	room := make([]float32, words.Dim)
	for _, report := range reports {
		r := report.(*passReport)
		errors.Now += r.Now
		errors.Then += r.Then
		for i, cell := range r.cells {
			sum.AddCell(int(places[i]), float64(cell.count), r.mean(room, i, words), cell.distortion)
		}
		places = places[len(r.cells):]
	}
	return errors
}

// mean is that of the report's cell i. It may lie in room.
func (r *passReport) mean(room []float32, i int, words vec.Matrix) []float32 {
	if !r.isRounded {
		return r.exact[i*words.Dim:][:words.Dim]
	}
	r.rounded.Restore(room, words.Row(r.cells[i].word), i, 1)
	return room
}

// passOf adds up reports on words.
func passOf(reports []gossip.Report, words vec.Matrix) kmeans.Pass {
	sum := spareCells.Get().(*kmeans.Sparse)
	defer spareCells.Put(sum)
	errors := addUp(sum, reports, words)
	return kmeans.Pass{Cells: sum.Dense(words), Comparison: errors}
}
