package ingest

import (
	"strconv"
	"strings"
	"sync"
)

// Large tables are mostly small whole numbers, which this file reads without making a string of each.

// wholeCells recycles the numbers of a chunk, which each pass needs only briefly.
var wholeCells = sync.Pool{New: func() any { return new([]uint32) }}

// splitWhole is split for a chunk without quotes or blank lines, in which the columns that start
// with a whole number of up to nine digits hold nothing else. It reports whether the chunk is such.
func (l csvLayout) splitWhole(c chunk) (s sheet, ok bool) {
	text, width, rows := c.text, len(l.names), strings.Count(c.text, "\n")
	firstLine, _, _ := strings.Cut(text, "\n")
	first := splitFields(nil, strings.TrimSuffix(firstLine, "\r"), l.separator)
	if len(first) != width || rows*width > len(text) || !strings.HasSuffix(text, "\n") || strings.Contains(text, `"`) {
		return sheet{}, false
	}
	s = sheet{names: l.names, columns: make([][]string, width), lines: make([]int, rows), isWhole: make([]bool, width)}
	for i, cell := range first {
		if _, s.isWhole[i] = smallInteger(cell); s.isWhole[i] && len(cell) <= 9 {
			ok = true
		} else {
			s.isWhole[i], s.columns[i] = false, make([]string, rows)
		}
	}
	if !ok {
		return sheet{}, false
	}
	if s.whole = *wholeCells.Get().(*[]uint32); cap(s.whole) < rows*width {
		s.whole = make([]uint32, rows*width, rows*width*9/8)
	}
	s.whole = s.whole[:rows*width]
	for row := range rows {
		end := strings.IndexByte(text, '\n')
		if !s.splitLine(row, strings.TrimSuffix(text[:end], "\r"), l.separator) {
			s.release()
			return sheet{}, false
		}
		s.lines[row], text = c.firstLine+row, text[end+1:]
	}
	return s, true
}

func (s *sheet) splitLine(row int, line string, separator byte) bool {
	at, numbers := 0, s.whole[row*len(s.isWhole):][:len(s.isWhole)]
	for i, isWhole := range s.isWhole {
		if at+1 < len(line) && isWhole && line[at+1] == separator && line[at]-'0' <= 9 {
			numbers[i], at = uint32(line[at]-'0'), at+2
			continue
		}
		if at > len(line) {
			return false
		}
		start := at
		for at < len(line) && line[at] != separator {
			at++
		}
		cell := line[start:at]
		if at++; !isWhole {
			s.columns[i][row] = cell
		} else if value, ok := smallInteger(cell); ok && len(cell) <= 9 {
			numbers[i] = uint32(value)
		} else {
			return false
		}
	}
	return at == len(line)+1
}

// release ends the use of a sheet's whole numbers.
func (s sheet) release() {
	if s.whole != nil {
		wholeCells.Put(&s.whole)
	}
}

func (s sheet) holdsWhole(column int) bool { return s.whole != nil && s.isWhole[column] }

// wholeBits returns, for each column of whole numbers, the bits that any of them sets.
func (s sheet) wholeBits() []uint32 {
	bits := make([]uint32, len(s.isWhole))
	for rest := s.whole; len(rest) > 0; rest = rest[len(bits):] {
		for i, value := range rest[:len(bits)] {
			bits[i] |= value
		}
	}
	return bits
}

// wholeColumns returns some columns of whole numbers, going through the rows only once.
func wholeColumns[T uint8 | int64](s sheet, columns []int) [][]T {
	const tile = 64 // rows that stay in the first-level cache
	rows, width := len(s.lines), len(s.isWhole)
	all := make([][]T, len(columns))
	for i := range all {
		all[i] = make([]T, rows)
	}
	for lo := 0; lo < rows; lo += tile {
		for i, column := range columns {
			values, at := all[i][lo:min(lo+tile, rows)], lo*width+column
			for row := range values {
				values[row], at = T(s.whole[at]), at+width
			}
		}
	}
	return all
}

// cells returns a column as it was written.
func (s sheet) cells(column int) []string {
	if !s.holdsWhole(column) {
		return s.columns[column]
	}
	cells := make([]string, len(s.lines))
	for row := range cells {
		cells[row] = strconv.Itoa(int(s.whole[row*len(s.isWhole)+column]))
	}
	return cells
}
