package kernel

import "gossipdex/pkg/vec"

// AddProduct adds the matrix product a·b to out, which has a row for each of a's and b's dimension.
// All hold floats. An element's value depends on nothing but its row of a and its column of b.
func AddProduct(out []float32, a, b vec.Matrix) { AddProductColumns(out, a, b, 0, b.Dim) }

// AddProductColumns is AddProduct for the columns from first up to end alone.
func AddProductColumns(out []float32, a, b vec.Matrix, first, end int) {
	multiplyColumns(out, out, a, b, first, end)
}

// TransformColumns replaces the columns of b from first up to end by those of a·b, where a is square.
func TransformColumns(a, b vec.Matrix, first, end int) {
	require(a.Rows() == a.Dim, "TransformColumns takes a square matrix")
	multiplyColumns(b.Floats, nil, a, b, first, end)
}

// multiplyColumns writes start + a·b, where nil stands for zeros. It reads a column whole before it writes it.
func multiplyColumns(out, start []float32, a, b vec.Matrix, first, end int) {
	rows, depth := a.Rows(), b.Rows()
	if rows == 0 || depth == 0 {
		return
	}
	require(!a.IsBytes() && !b.IsBytes() && a.Dim == depth, "a product takes floats, and a row of b for each column of a")
	require(len(out) >= rows*b.Dim, "too little room for the results")
	s := dotsScratches.Get().(*dotsScratch)
	defer dotsScratches.Put(s)
	s.list = wholeTiles(appendRange(s.list[:0], rows))
	s.sums = vec.Resized(s.sums, len(s.list))
	lines := vec.Reinterpret[line](s.panel)
	for lo := first; lo < end; lo += PanelRows {
		clear(s.sums)
		for row := range min(rows, len(start)/b.Dim) {
			copy(s.sums[row][:], start[row*b.Dim:][lo:end])
		}
		for d := 0; d < depth; d += dotsDepth {
			panel := lines[:min(dotsDepth, depth-d)]
			for i := range panel {
				clear(panel[i][copy(panel[i][:], b.Floats[(d+i)*b.Dim:][lo:end]):])
			}
			s.ahead = s.ahead[:0]
			if next := d + dotsDepth; next < depth {
				s.ahead = linesOfBlock(s.ahead, b.Slice(next, min(next+dotsDepth, depth)), lo)
			} else if lo+PanelRows < end {
				s.ahead = linesOfBlock(s.ahead, b.Slice(0, min(dotsDepth, depth)), lo+PanelRows)
			}
			use.addDots(s.sums, s.list, panel, a.Floats[d:], a.Dim, s.ahead)
		}
		for row := range rows {
			copy(out[row*b.Dim:][lo:end], s.sums[row][:])
		}
	}
}

// linesOfBlock appends the cache lines of a panel's width of each row of m, from column lo on.
func linesOfBlock(lines ahead, m vec.Matrix, lo int) ahead {
	at := address(&m.Memory()[4*lo])
	for range m.Rows() {
		lines = append(lines, at, at+cacheLine, at+2*cacheLine, at+3*cacheLine)
		at += uintptr(m.RowBytes())
	}
	return lines
}
