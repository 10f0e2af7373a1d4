package kernel

import "encoding/binary"

const (
	// A band of bandColumns is interleaved bandRows at a time.
	bandColumns, bandRows = 8, 32
	// cachedRows of output stay in the first-level cache from one band to the next.
	cachedRows = 8 * bandRows
)

// Interleave turns equally long columns into rows. It returns how many it wrote, and leaves
// the last few, or all if they are very short, to its caller.
func Interleave(out []uint8, columns [][]uint8) (rows int) {
	dim := len(columns)
	if dim < bandColumns {
		return 0
	}
	rows = len(columns[0]) - len(columns[0])%bandRows
	require(len(out) >= rows*dim, "too little room for the results")
	for _, column := range columns {
		require(len(column) == len(columns[0]), unequalLengths)
	}
	for lo := 0; lo < rows; lo += cachedRows {
		for next := 0; next < dim; next += bandColumns {
			first := min(next, dim-bandColumns) // the last band overlaps the one before
			use.interleave(out[lo*dim+first:], dim, columns[first:][:bandColumns], lo, min(cachedRows, rows-lo))
		}
	}
	return rows
}

// interleavePlain writes count rows of a band, from row first on, stride bytes apart.
func interleavePlain(out []uint8, stride int, band [][]uint8, first, count int) {
	for i := 0; i < count; i += 8 {
		transposeSquare(out[i*stride:], stride, (*[bandColumns][]uint8)(band), first+i)
	}
}

// transposeSquare moves 8 × 8 bytes through eight registers.
func transposeSquare(out []uint8, stride int, columns *[8][]uint8, row int) {
	load := func(j int) uint64 { return binary.LittleEndian.Uint64(columns[j][row:]) }
	swap := func(x, y uint64, shift uint, mask uint64) (uint64, uint64) {
		moved := (x>>shift ^ y) & mask
		return x ^ moved<<shift, y ^ moved
	}
	const singles, pairs, halves = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	a, b := swap(load(0), load(1), 8, singles)
	c, d := swap(load(2), load(3), 8, singles)
	e, f := swap(load(4), load(5), 8, singles)
	g, h := swap(load(6), load(7), 8, singles)
	a, c = swap(a, c, 16, pairs)
	b, d = swap(b, d, 16, pairs)
	e, g = swap(e, g, 16, pairs)
	f, h = swap(f, h, 16, pairs)
	a, e = swap(a, e, 32, halves)
	b, f = swap(b, f, 32, halves)
	c, g = swap(c, g, 32, halves)
	d, h = swap(d, h, 32, halves)
	for i, bytes := range [...]uint64{a, b, c, d, e, f, g, h} {
		binary.LittleEndian.PutUint64(out[i*stride:], bytes)
	}
}
