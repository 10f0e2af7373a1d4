package signature

import (
	"gossipdex/internal/linalg"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// CellFinder describes signatures by their nearest few words, under which an index files them. Under
// search.L2 nearness is by distance. Otherwise it is by angle, and a zero vector has no cells.
type CellFinder struct {
	metric search.Metric
	ranker *ranker
}

// NewCellFinder takes the words of a codebook that was learnt over signatures.
func NewCellFinder(words vec.Matrix, metric search.Metric) *CellFinder {
	f := &CellFinder{metric: metric}
	f.ranker = newRanker(f.values(words))
	return f
}

func (f *CellFinder) values(x vec.Matrix) vec.Matrix {
	if f.metric == search.L2 {
		return x.Widened()
	}
	return linalg.UnitRows(f.metric.Values(x))
}

// Nearest gives up to count cells for each row, nearest first: row i has those from offsets[i] up to offsets[i+1].
func (f *CellFinder) Nearest(x vec.Matrix, count int) (cells []uint32, offsets []int) {
	x = f.values(x)
	offsets = []int{0}
	for row, nearest := range f.ranker.nearest(x, count) {
		if f.metric == search.L2 || !linalg.IsZero(x.Row(row)) {
			for _, near := range nearest {
				cells = append(cells, uint32(near.word))
			}
		}
		offsets = append(offsets, len(cells))
	}
	return cells, offsets
}
