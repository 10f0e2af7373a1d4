package kernel

import "gossipdex/pkg/vec"

// PanelRows is how many vectors are scored together, one in each lane of a few registers. Runs
// of vectors go fastest in multiples of it.
const PanelRows = 64

type (
	// line holds a value for each lane. A panel of floats is a line for each coordinate.
	line = [PanelRows]float32
	// byteLine holds four bytes for each lane. A panel of bytes is one for every four coordinates.
	byteLine = [PanelRows][4]uint8
)

const (
	// pieceBytes is how much of a row pack moves at a time.
	pieceBytes = 16
	// tileWords is how many words the assembly scores at a time.
	tileWords = 6
)

// linesFor is how many lines packing rows of this many bytes overwrites.
func linesFor(rowBytes int) int { return roundUp(rowBytes, pieceBytes) / 4 }

// packer transposes rows into panels.
type packer struct{ spare []uint8 }

// pack fills panel from the first width bytes of up to PanelRows rows, which start stride bytes
// apart. Lanes left over repeat the last row. It returns the lines in use.
func (p *packer) pack(panel []byteLine, rows []uint8, stride, width int) []byteLine {
	panel = panel[:linesFor(width)]
	if padded := 4 * len(panel); len(rows) < (PanelRows-1)*stride+padded {
		p.spare = vec.Resized(p.spare, PanelRows*padded)
		last := (len(rows) - width) / stride
		for i := range PanelRows {
			copy(p.spare[i*padded:], rows[min(i, last)*stride:][:width])
		}
		rows, stride = p.spare, padded
	}
	use.pack(panel, rows, stride)
	panel = panel[:vec.CeilDiv(width, 4)]
	// The last line may have taken in the start of the next row.
	for extra := width % 4; extra%4 > 0; extra++ {
		for i := range PanelRows {
			panel[len(panel)-1][i][extra] = 0
		}
	}
	return panel
}

// wholeTiles pads a list to a multiple of tileWords by repeating its last entry.
func wholeTiles[T any](list []T) []T {
	for len(list)%tileWords > 0 {
		list = append(list, list[len(list)-1])
	}
	return list
}

// appendRange appends the numbers from 0 up to n.
func appendRange(list []int32, n int) []int32 {
	for i := range int32(n) {
		list = append(list, i)
	}
	return list
}
