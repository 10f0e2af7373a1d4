package train

import (
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// narrowRows holds rows as their differences from rows that the receiver knows, in 8 bits each.
// The rounding error is a fixed share of the difference, so it vanishes as the words settle.
type narrowRows struct {
	units []float32
	steps []uint8
}

func newNarrowRows(rows, dim int) narrowRows {
	return narrowRows{make([]float32, 0, rows), make([]uint8, 0, rows*dim)}
}

func (n *narrowRows) add(row, known []float32) {
	start := len(n.steps)
	n.steps = n.steps[:start+len(row)]
	n.units = append(n.units, kernel.Narrow(n.steps[start:], row, known))
}

func (n *narrowRows) restore(dst []float32, i int, known []float32) {
	kernel.Restore(dst, known, n.steps[i*len(known):][:len(known)], n.units[i])
}

func (n *narrowRows) Encode(e *wire.Encoder) {
	e.Float32s(n.units...)
	e.Raw(n.steps)
}

// passReport is a kmeans.Pass without its empty cells. The means are in either exact or narrow.
type passReport struct {
	cells     []reportedCell
	exact     []float32
	narrow    narrowRows
	now, then float64
	withheld  int
}

type reportedCell struct {
	word, count int
	distortion  float64
}

func newPassReport(pass kmeans.Pass, words vec.Matrix, narrow bool) *passReport {
	filled := 0
	for _, count := range pass.Count {
		filled += int(min(1, count))
	}
	r := &passReport{cells: make([]reportedCell, 0, filled), now: pass.Now, then: pass.Then, withheld: pass.Withheld}
	if narrow {
		r.narrow = newNarrowRows(filled, words.Dim)
	} else {
		r.exact = make([]float32, 0, filled*words.Dim)
	}
	for word, count := range pass.Count {
		if count == 0 {
			continue
		}
		r.cells = append(r.cells, reportedCell{word, int(count), pass.Distortion[word]})
		if mean := pass.Mean[word*words.Dim:][:words.Dim]; narrow {
			r.narrow.add(mean, words.Floats[word*words.Dim:][:words.Dim])
		} else {
			r.exact = append(r.exact, mean...)
		}
	}
	return r
}

func (r *passReport) Encode(e *wire.Encoder) {
	e.Bool(true) // a pass, not candidates
	e.Uint(uint64(len(r.cells)))
	for _, cell := range r.cells {
		e.Uint(uint64(cell.word))
		e.Uint(uint64(cell.count))
		e.Float64s(cell.distortion)
	}
	e.Float64s(r.now, r.then)
	e.Uint(uint64(r.withheld))
	if e.Bool(r.exact == nil) {
		r.narrow.Encode(e)
	} else {
		e.Float32s(r.exact...)
	}
}

// addUp adds reports on words into empty cells.
func addUp(empty kmeans.Cells, reports []gossip.Report, words vec.Matrix) kmeans.Pass {
	pass, restored := kmeans.Pass{Cells: empty}, make([]float32, words.Dim)
	for _, report := range reports {
		r := report.(*passReport)
		pass.Now, pass.Then, pass.Withheld = pass.Now+r.now, pass.Then+r.then, pass.Withheld+r.withheld
		for i, cell := range r.cells {
			mean := restored
			if r.exact != nil {
				mean = r.exact[i*words.Dim:][:words.Dim]
			} else {
				r.narrow.restore(mean, i, words.Floats[cell.word*words.Dim:][:words.Dim])
			}
			pass.AddCell(cell.word, float64(cell.count), mean, cell.distortion)
		}
	}
	return pass
}
