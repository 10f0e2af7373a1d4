package kernel

import (
	"encoding/binary"
	"unsafe"

	"gossipdex/pkg/vec"
)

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
	// The assembly scores tileWords at a time, and the rest of a list leastTileWords at a time.
	tileWords, leastTileWords = 6, 2
)

// linesFor is how many lines rows of this many bytes fill.
func linesFor(rowBytes int) int { return vec.CeilDiv(rowBytes, 4) }

// pack transposes width bytes of each row, from offset on, into a panel in room. It reads nothing else.
func pack(room []byteLine, at *starts, offset, width int) []byteLine {
	const pieceLines = pieceBytes / 4
	panel, done := room[:linesFor(width)], 0
	if full := width / 4; full >= pieceLines {
		use.pack(panel[:full-full%pieceLines], at, offset)
		if done = full; full%pieceLines > 0 { // the last piece overlaps the one before
			use.pack(panel[full-pieceLines:full], at, offset+4*full-pieceBytes)
		}
	}
	packPlain(panel[done:width/4], at, offset+4*done)
	if width%4 > 0 {
		packRest(&panel[len(panel)-1], at, offset+width, width)
	}
	return panel
}

// packRest fills a line with the bytes that whole lines leave of the width before end, and with zeros.
func packRest(last *byteLine, at *starts, end, width int) {
	rest := width % 4
	if width < 4 {
		*last = byteLine{}
		for b := range rest {
			for i, start := range at {
				last[i][b] = *(*uint8)(unsafe.Add(unsafe.Pointer(start), end-rest+b))
			}
		}
		return
	}
	for i, start := range at {
		four := (*[4]uint8)(unsafe.Add(unsafe.Pointer(start), end-4))
		binary.LittleEndian.PutUint32(last[i][:], binary.LittleEndian.Uint32(four[:])>>(8*(4-rest)&31))
	}
}

// wholeTiles pads a list to a multiple of leastTileWords by repeating its last entry.
func wholeTiles(list []int32) []int32 {
	for len(list)%leastTileWords > 0 {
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
