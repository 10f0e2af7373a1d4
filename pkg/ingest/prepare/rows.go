package prepare

import (
	"iter"
	"math"
	"slices"
	"strconv"

	"gossipdex/internal/batch"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Role says what a column is taken for.
type Role string

// The roles. The last three leave it to the cells on all nodes what the column is.
const (
	Number   Role = "number"
	Category Role = "category"
	// IfNumber is left aside unless it holds numbers.
	IfNumber Role = "if number"
	// Text is a category if it holds words, unless they are nearly all distinct.
	Text Role = "text"
	// Code is the same for numbers too.
	Code Role = "code"
)

// AreDistinct reports whether so many values, in so many rows, name those more than they group them.
// A handful proves nothing.
func AreDistinct(values, rows int) bool {
	const handful, nearlyAll = 4, 0.8
	return values > handful && float64(values) > nearlyAll*float64(rows)
}

// Field is a column to read.
type Field struct {
	Name string
	Role Role
}

// Rows is some rows of a table, by the names of their columns.
type Rows map[string]Cells

// Len is the number of rows.
func (r Rows) Len() int {
	for _, cells := range r {
		return cells.Len()
	}
	return 0
}

// Take gives some of the rows, which are listed in order.
func (r Rows) Take(rows []int) Rows {
	if len(rows) == r.Len() {
		return r
	}
	taken := make(Rows, len(r))
	for name, cells := range r {
		taken[name] = cells.take(rows)
	}
	return taken
}

// Cells is one column of some rows. It can serve as numbers or as categories, however it was read.
type Cells struct {
	// Codes has the place in Names of each row's value. A column of plain numbers may have neither.
	Codes Codes
	// Names may repeat, and include some that no row has.
	Names []string
	// Values is the number of each name, or without Codes of each row: NaN if it is missing, or else Word or Other.
	Values []float64
}

// The values of cells that are no numbers.
var (
	Word = math.Inf(1)
	// Other is such as a date or a list, which is a category only if it is named as one.
	Other = math.Inf(-1)
)

// NameOf is the category of a number.
func NameOf(value float64) string {
	if math.IsNaN(value) {
		return Missing
	}
	return strconv.FormatFloat(value+0, 'f', -1, 64) // the sum has no sign for zero
}

// coded gives plain numbers their names.
func (c Cells) coded() Cells {
	if c.Codes != nil {
		return c
	}
	return Cells{ownCodes(len(c.Values)), batch.Map(c.Values, NameOf), c.Values}
}

// ownCodes gives each row one of its own.
func ownCodes(rows int) Codes {
	codes := make(CodeList[uint32], rows)
	for i := range codes {
		codes[i] = uint32(i)
	}
	return codes
}

// Len is the number of rows.
func (c Cells) Len() int {
	if c.Codes == nil {
		return len(c.Values)
	}
	return c.Codes.Len()
}

// Numbers gives each row's. The caller must not change them.
func (c Cells) Numbers() []float64 {
	if c.Codes == nil {
		return c.Values
	}
	return c.Codes.lookUp(c.Values)
}

// Count adds to counts how many rows have each name.
func (c Cells) Count(counts map[string]int) {
	c = c.coded()
	for code, count := range c.byCode() {
		if count > 0 {
			counts[c.Names[code]] += count
		}
	}
}

// Tallies yields the Values, each with its number of rows.
func (c Cells) Tallies() iter.Seq2[float64, int] {
	return func(yield func(float64, int) bool) {
		counts := c.byCode()
		for i, value := range c.Values {
			if !yield(value, counts[i]) {
				return
			}
		}
	}
}

func (c Cells) byCode() []int {
	if c.Codes == nil {
		return slices.Repeat([]int{1}, len(c.Values))
	}
	counts := make([]int, len(c.Names))
	c.Codes.count(counts)
	return counts
}

// Encode implements wire.Message.
func (c Cells) Encode(e *wire.Encoder) {
	e.Strings(c.Names)
	e.Float64s(c.Values...)
	if c.Codes != nil {
		e.Bytes(c.Codes.memory())
	}
}

func (c Cells) take(rows []int) Cells {
	if c.Codes == nil {
		return Cells{Values: pick(c.Values, len(rows), func(i int) int { return rows[i] })}
	}
	if len(c.Names) <= max(len(rows), math.MaxUint8+1) {
		return Cells{c.Codes.take(rows), c.Names, c.Values}
	}
	// Each row gets a name of its own, or work on a few rows would cost as much as on all.
	codeOf := func(i int) int { return c.Codes.At(rows[i]) }
	return Cells{ownCodes(len(rows)), pick(c.Names, len(rows), codeOf), pick(c.Values, len(rows), codeOf)}
}

// pick gives the items at so many places.
func pick[T any](items []T, count int, place func(int) int) []T {
	picked := make([]T, count)
	for i := range picked {
		picked[i] = items[place(i)]
	}
	return picked
}

// Codes is a CodeList of either width.
type Codes interface {
	Len() int
	At(row int) int
	memory() []byte
	lookUp(byCode []float64) []float64
	count(byCode []int)
	take(rows []int) Codes
	// mark sets to 1, in each row of a tile, the coordinate that its code has, unless that is negative.
	mark(tile vec.Matrix, firstRow int, coordinates []int32)
}

// CodeList has a code for each row. A column of bytes serves as its own.
type CodeList[T uint8 | uint32] []T

// Len is the number of rows.
func (l CodeList[T]) Len() int { return len(l) }

// At is the code of a row.
func (l CodeList[T]) At(row int) int { return int(l[row]) }

func (l CodeList[T]) memory() []byte { return vec.Reinterpret[byte](l) }

func (l CodeList[T]) lookUp(byCode []float64) []float64 {
	values := make([]float64, len(l))
	for row, code := range l {
		values[row] = byCode[code]
	}
	return values
}

func (l CodeList[T]) count(byCode []int) {
	for _, code := range l {
		byCode[code]++
	}
}

func (l CodeList[T]) take(rows []int) Codes {
	taken := make(CodeList[T], len(rows))
	for i, row := range rows {
		taken[i] = l[row]
	}
	return taken
}

func (l CodeList[T]) mark(tile vec.Matrix, firstRow int, coordinates []int32) {
	if codes := l[firstRow:][:tile.Rows()]; tile.IsBytes() {
		mark(tile.Bytes, tile.Dim, codes, coordinates)
	} else {
		mark(tile.Floats, tile.Dim, codes, coordinates)
	}
}

func mark[E uint8 | float32, T uint8 | uint32](tile []E, dim int, codes []T, coordinates []int32) {
	for i, code := range codes {
		if j := coordinates[code]; j >= 0 {
			tile[i*dim+int(j)] = 1
		}
	}
}
