package kernel

// Gather copies the given rows into out, one after another.
func (ix *Index) Gather(out []uint8, rows []uint32) {
	size := ix.Shape().RowBytes()
	for i, row := range rows {
		s := &ix.spans[ix.blockOf(int(row))]
		copy(out[i*size:][:size], s.memory[(int(row)-s.first)*size:])
	}
}
