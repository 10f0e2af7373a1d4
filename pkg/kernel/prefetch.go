package kernel

import (
	"unsafe"

	"gossipdex/pkg/vec"
)

// ahead is the cache lines that will be read next. Scoring asks for one of them with each step of
// its inner loop, so that fetching overlaps arithmetic. The addresses are hints, and are never read through.
type ahead []uintptr

const cacheLine = 64

func address(p *uint8) uintptr { return uintptr(unsafe.Pointer(p)) }

// linesOf lists, in room, the lines that hold size bytes from offset on in each row. It pads
// them to a multiple of depth, as a tile takes that many or none.
func linesOf(room ahead, at *starts, offset, size, depth int) ahead {
	var lines ahead
	if address(at[PanelRows-1])-address(at[0]) == uintptr((PanelRows-1)*size) {
		lines = linesOfRun(room, address(at[0]), PanelRows*size)
	} else {
		lines = linesOfRows(room, at, uintptr(offset), uintptr(size))
	}
	for range roundUp(len(lines), depth) - len(lines) {
		lines = append(lines, lines[len(lines)-1])
	}
	return lines
}

func linesOfRun(room ahead, at uintptr, size int) ahead {
	const step = 4
	lines := vec.Resized(room, roundUp(vec.CeilDiv(size, cacheLine), step))
	for rest := lines; len(rest) >= step; rest, at = rest[step:], at+step*cacheLine {
		rest[0], rest[1], rest[2], rest[3] = at, at+cacheLine, at+2*cacheLine, at+3*cacheLine
	}
	return lines
}

// linesOfRows gives every row as many lines as the worst aligned may need, so that no branch depends on a row.
func linesOfRows(room ahead, at *starts, offset, size uintptr) ahead {
	var misaligned uintptr
	for _, start := range at {
		misaligned |= address(start) + offset
	}
	each := vec.CeilDiv(int(misaligned%cacheLine+size), cacheLine)
	lines := vec.Resized(room, PanelRows*each)
	for n := range each {
		within := offset + min(uintptr(n*cacheLine), size-1)
		for i, start := range at {
			lines[i*each+n] = address(start) + within
		}
	}
	return lines
}

// after is what is left of a once so many words are scored against a panel of depth lines.
func (a ahead) after(words, depth int) ahead {
	tiles := words/tileWords + words%tileWords/leastTileWords
	return a[min(tiles*depth, len(a)):]
}
