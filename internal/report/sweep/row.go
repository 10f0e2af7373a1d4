package sweep

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gossipdex/pkg/table"
)

// Row is one evaluation, or one iteration of a trace: the text of each cell that is not empty.
type Row map[string]string

// Rows reads a whole table.
func Rows(t table.Table) ([]Row, error) {
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	rows := make([]Row, all.Rows())
	for i := range rows {
		rows[i] = Row{}
	}
	for _, c := range all.Columns() {
		cells, err := c.Strings()
		if err != nil {
			return nil, err
		}
		for i, cell := range cells {
			if cell != "" {
				rows[i][c.Name()] = canonical(cell)
			}
		}
	}
	return rows, nil
}

// UnmarshalJSON reads an object of strings, numbers and truth values, and writes each as Rows does.
func (r *Row) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var values map[string]any
	err := decoder.Decode(&values)
	*r = Row{}
	for name, value := range values {
		(*r)[name] = canonical(fmt.Sprint(value))
	}
	return err
}

// canonical writes a number in one way, so that 30 from one file equals 30.0 from another.
func canonical(cell string) string {
	if x, err := strconv.ParseFloat(cell, 64); err == nil && strings.ContainsAny(cell, ".eE") {
		return FormatNumber(x)
	}
	return cell
}

// FormatNumber writes a number in full.
func FormatNumber(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Rounded keeps some digits, and all of the whole part.
func Rounded(x float64, digits int) string {
	if size := math.Abs(x); size < math.Pow(10, float64(digits-1)) || size >= 1e18 {
		return strconv.FormatFloat(x, 'g', digits, 64)
	}
	whole := strconv.FormatFloat(x, 'f', 0, 64)
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return whole
}

// Number returns a cell that holds a finite number.
func (r Row) Number(name string) (x float64, ok bool) {
	x, err := strconv.ParseFloat(r[name], 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Has reports whether the row has all the cells of part.
func (r Row) Has(part Row) bool {
	for name, cell := range part {
		if r[name] != cell {
			return false
		}
	}
	return true
}

// Key is equal for rows that agree in the named cells.
func (r Row) Key(names []string) string {
	var key []byte
	for _, name := range names {
		key = strconv.AppendQuote(key, r[name])
	}
	return string(key)
}

// Label shows those of the named cells that the row has, as NAME=VALUE.
func (r Row) Label(names []string) string {
	var pairs []string
	for _, name := range names {
		if r[name] != "" {
			pairs = append(pairs, name+"="+r[name])
		}
	}
	return strings.Join(pairs, " ")
}

// Names lists the row's cells in order of name.
func (r Row) Names() []string { return slices.Sorted(maps.Keys(r)) }

// Filter returns the items that keep accepts, in a new slice.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Values lists what the rows hold under a name, each value once, in order of appearance.
func Values(rows []Row, name string) []string {
	var values []string
	for _, group := range Group(rows, []string{name}) {
		if value := group[0][name]; value != "" {
			values = append(values, value)
		}
	}
	return values
}

// Group gathers the rows that agree in the named cells, in order of appearance.
func Group(rows []Row, names []string) [][]Row {
	var groups [][]Row
	places := map[string]int{}
	for _, row := range rows {
		key := row.Key(names)
		place, known := places[key]
		if !known {
			place = len(groups)
			places[key] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], row)
	}
	return groups
}
