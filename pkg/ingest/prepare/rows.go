package prepare

import (
	"math"

	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Role says what a column is taken for.
type Role string

// The roles. Those that are in doubt are settled by the values on all nodes.
const (
	Number   Role = "number"
	Category Role = "category"
	// Text is a category unless its values are nearly all distinct, and is then left aside.
	Text Role = "text"
	// Code is the same, but is then a number.
	Code Role = "code"
)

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

// Cells is one column of some rows.
type Cells struct {
	// Codes has the place in Names of each row's value. It may be nil in a column that can only be a number.
	Codes Codes
	// Names may repeat, and include some that no row has.
	Names []string
	// Values is the number of each name, or without Codes of each row. It is NaN where the number is
	// missing, and infinite where something else stands. A column that cannot be a number has none.
	Values []float64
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
	byCode := make([]int, len(c.Names))
	c.Codes.count(byCode)
	for code, count := range byCode {
		if count > 0 {
			counts[c.Names[code]] += count
		}
	}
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
	own := make(CodeList[uint32], len(rows))
	for i := range own {
		own[i] = uint32(i)
	}
	codeOf := func(i int) int { return c.Codes.At(rows[i]) }
	return Cells{own, pick(c.Names, len(rows), codeOf), pick(c.Values, len(rows), codeOf)}
}

// pick gives the items at so many places, or none if there are none.
func pick[T any](items []T, count int, place func(int) int) []T {
	if items == nil {
		return nil
	}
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
