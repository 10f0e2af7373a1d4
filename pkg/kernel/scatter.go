package kernel

import "gossipdex/pkg/vec"

// Scatter adds up x xᵀ over vectors x, in float32. It computes little more than one triangle.
type Scatter struct {
	dim  int
	list []int32
	// bands has, for each PanelRows columns, a line for each row from the diagonal down.
	bands   [][]line
	columns []byteLine
	panel   [PanelRows]line
}

// NewScatter starts from zero.
func NewScatter(dim int) *Scatter {
	s := &Scatter{dim: dim, list: wholeTiles(appendRange(nil, dim)), columns: make([]byteLine, dim)}
	for lo := 0; lo < dim; lo += PanelRows {
		s.bands = append(s.bands, make([]line, len(s.list)-lo))
	}
	return s
}

// Add takes the rows of x, which holds floats.
func (s *Scatter) Add(x vec.Matrix) {
	require(!x.IsBytes() && x.Dim == s.dim, "Scatter takes floats of its own dimension")
	all := whole(x)
	for first := 0; first < x.Rows(); first += PanelRows {
		var at starts
		all.locate(&at, first)
		columns := vec.Reinterpret[float32](pack(s.columns, &at, 0, 4*s.dim))
		panel := s.panel[:min(PanelRows, x.Rows()-first)]
		for b, band := range s.bands {
			for i := range panel {
				clear(panel[i][copy(panel[i][:], x.Row(first + i)[b*PanelRows:]):])
			}
			use.addDots(band, s.list[b*PanelRows:], panel, columns, PanelRows, nil)
		}
	}
}

// MoveTo adds the sums on and below the diagonal to a square matrix, and starts from zero again.
func (s *Scatter) MoveTo(sums []float64) {
	for b, band := range s.bands {
		lo := b * PanelRows
		for row := lo; row < s.dim; row++ {
			into := sums[row*s.dim:][lo:min(lo+PanelRows, row+1)]
			for i, sum := range band[row-lo][:len(into)] {
				into[i] += float64(sum)
			}
		}
		clear(band)
	}
}
