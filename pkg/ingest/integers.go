package ingest

import (
	"math/bits"
	"strconv"
	"strings"
	"sync"

	"gossipdex/internal/batch"
)

// Large tables are mostly small whole numbers, which this file reads without making a string of each.

// integerPool recycles the numbers of a chunk, which each pass needs only briefly.
var integerPool = sync.Pool{New: func() any { return new([]uint32) }}

// splitIntegers is split for a chunk without quotes or blank lines, in which the columns that start
// with a whole number of up to nine digits hold nothing else. It reports whether the chunk is such.
func (l csvLayout) splitIntegers(c chunk) (s sheet, ok bool) {
	text := c.text
	width := len(l.names)
	rows := strings.Count(c.text, "\n")
	firstLine, _, _ := strings.Cut(text, "\n")
	first := strings.Split(strings.TrimSuffix(firstLine, "\r"), string(l.separator))
	if len(first) != width || rows*width > len(text) || !strings.HasSuffix(text, "\n") || strings.Contains(text, `"`) {
		return sheet{}, false
	}
	s = sheet{names: l.names, columns: make([][]string, width), lines: make([]int, rows), isInteger: make([]bool, width)}
	allIntegers := 0
	for i, cell := range first {
		if _, isInteger := smallInteger(cell); isInteger && len(cell) <= 9 {
			s.isInteger[i] = true
			ok = true
		} else {
			s.columns[i] = make([]string, rows)
			allIntegers = i + 1
		}
	}
	if !ok {
		return sheet{}, false
	}
	s.integers = *integerPool.Get().(*[]uint32)
	if cap(s.integers) < rows*width {
		s.integers = make([]uint32, rows*width, rows*width*9/8)
	}
	s.integers = s.integers[:rows*width]
	for row := range rows {
		end := strings.IndexByte(text, '\n')
		if !s.splitLine(row, strings.TrimRight(text[:end], "\r"), l.separator, allIntegers) {
			s.release()
			return sheet{}, false
		}
		s.lines[row] = c.firstLine + row
		text = text[end+1:]
	}
	if l.id >= 0 {
		s.columns[l.id] = batch.Map(s.columns[l.id], strings.TrimSpace)
	}
	return s, true
}

// splitLine takes up to four cells of one digit at a time in the columns from allIntegers on.
func (s *sheet) splitLine(row int, line string, separator byte, allIntegers int) bool {
	const pairs = 0x0001_0001_0001_0001
	at := 0
	numbers := s.integers[row*len(s.isInteger):][:len(s.isInteger)]
	pattern := pairs * ('0' | uint64(separator)<<8)
	for i := 0; i < len(numbers); i++ {
		for i >= allIntegers && i+4 < len(numbers) && at+8 <= len(line) {
			// Each pair of a digit and a separator becomes a number below 10.
			four := le.Uint64([]byte(line[at:at+8])) ^ pattern
			out := numbers[i : i+4]
			out[0] = uint32(uint16(four))
			out[1] = uint32(uint16(four >> 16))
			out[2] = uint32(uint16(four >> 32))
			out[3] = uint32(four >> 48)
			if wrong := (four | (four + 6*pairs)) & (0xfff0 * pairs); wrong != 0 {
				taken := bits.TrailingZeros64(wrong) / 16
				i += taken
				at += 2 * taken
				break
			}
			i += 4
			at += 8
		}
		if at > len(line) {
			return false
		}
		start := at
		for at < len(line) && line[at] != separator {
			at++
		}
		cell := line[start:at]
		at++
		if !s.isInteger[i] {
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
	if s.integers != nil {
		integerPool.Put(&s.integers)
	}
}

func (s sheet) holdsIntegers(column int) bool { return s.integers != nil && s.isInteger[column] }

// integerBits returns, for each column of whole numbers, the bits that any of them sets.
func (s sheet) integerBits() []uint32 {
	set := make([]uint32, len(s.isInteger))
	rest, width := s.integers, len(set)
	for ; len(rest) > 4*width; rest = rest[4*width:] {
		a, b, c, d := rest[:width], rest[width:][:width], rest[2*width:][:width], rest[3*width:][:width]
		for i := range set {
			set[i] |= a[i] | b[i] | c[i] | d[i]
		}
	}
	for i, value := range rest {
		set[i%width] |= value
	}
	return set
}

// integerColumns returns some columns of whole numbers, going through the rows only once.
func integerColumns[T uint8 | int64](s sheet, columns []int) [][]T {
	const tile = 64 // rows that stay in the first-level cache
	rows := len(s.lines)
	width := len(s.isInteger)
	all := make([][]T, len(columns))
	for i := range all {
		all[i] = make([]T, rows)
	}
	for lo := 0; lo < rows; lo += tile {
		for i, column := range columns {
			values, at := all[i][lo:min(lo+tile, rows)], lo*width+column
			for row := range values {
				values[row] = T(s.integers[at])
				at += width
			}
		}
	}
	return all
}

// cells returns a column as it was written.
func (s sheet) cells(column int) []string {
	if !s.holdsIntegers(column) {
		return s.columns[column]
	}
	cells := make([]string, len(s.lines))
	for row := range cells {
		cells[row] = strconv.Itoa(int(s.integers[row*len(s.isInteger)+column]))
	}
	return cells
}
