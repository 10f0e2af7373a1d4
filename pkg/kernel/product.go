package kernel

import "gossipdex/pkg/vec"

// AddProduct adds the matrix product a·b to out, which has a row for each of a's and b's dimension.
// All hold floats. An element's value depends on nothing but its row of a and its column of b.
func AddProduct(out []float32, a, b vec.Matrix) {
	rows, depth := a.Rows(), b.Rows()
	if rows == 0 || depth == 0 {
		return
	}
	require(!a.IsBytes() && !b.IsBytes() && a.Dim == depth, "AddProduct takes floats, and a row of b for each column of a")
	require(len(out) >= rows*b.Dim, "too little room for the results")
	s := dotsScratches.Get().(*dotsScratch)
	defer dotsScratches.Put(s)
	s.list = wholeTiles(appendRange(s.list[:0], rows))
	s.sums = vec.Resized(s.sums, len(s.list))
	lines := vec.Reinterpret[line](s.panel)
	for lo := 0; lo < b.Dim; lo += PanelRows {
		clear(s.sums)
		for row := range rows {
			copy(s.sums[row][:], out[row*b.Dim:][lo:b.Dim])
		}
		for d := 0; d < depth; d += dotsDepth {
			panel := lines[:min(dotsDepth, depth-d)]
			for i := range panel {
				clear(panel[i][copy(panel[i][:], b.Floats[(d+i)*b.Dim:][lo:b.Dim]):])
			}
			use.addDots(s.sums, s.list, panel, a.Floats[d:], a.Dim, nil)
		}
		for row := range rows {
			copy(out[row*b.Dim:][lo:b.Dim], s.sums[row][:])
		}
	}
}
