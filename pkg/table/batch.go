package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// Batch is some rows of a table.
type Batch struct {
	columns []Column
	rows    int
	origins origins
}

// NewBatch joins columns of one length.
func NewBatch(columns ...Column) Batch { return Batch{}.With(columns...) }

// Rows is the number of rows.
func (b Batch) Rows() int { return b.rows }

// Columns lists the columns in order.
func (b Batch) Columns() []Column {
	columns := slices.Clone(b.columns)
	for i := range columns {
		columns[i].origins = b.origins
	}
	return columns
}

// Names lists the columns' names in order.
func (b Batch) Names() []string {
	names := make([]string, len(b.columns))
	for i, c := range b.columns {
		names[i] = c.name
	}
	return names
}

// index finds a column by its exact name, or else in any letter case.
func (b Batch) index(name string) int {
	if i := slices.IndexFunc(b.columns, func(c Column) bool { return c.name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(b.columns, func(c Column) bool { return strings.EqualFold(c.name, name) })
}

// Has reports whether there is a column of that name, in any letter case.
func (b Batch) Has(name string) bool { return b.index(name) >= 0 }

// Column returns the named column. If there is none, reading its values gives an error.
func (b Batch) Column(name string) Column {
	c := Column{name: name, data: array.NewNull(b.rows), missing: true}
	if i := b.index(name); i >= 0 {
		c = b.columns[i]
	}
	c.origins = b.origins
	return c
}

// Select returns the named columns, as Column does, in time proportional to their number.
func (b Batch) Select(names ...string) []Column {
	byName := make(map[string]Column, len(b.columns))
	for _, c := range b.Columns() {
		byName[c.name] = c
	}
	selected := make([]Column, len(names))
	for i, name := range names {
		var exact bool
		selected[i], exact = byName[name]
		if !exact {
			selected[i] = b.Column(name)
		}
	}
	return selected
}

// With returns the batch with more columns. One whose name is taken replaces the old one in place.
func (b Batch) With(columns ...Column) Batch {
	b.columns = slices.Clone(b.columns)
	places := make(map[string]int, len(b.columns))
	for i, c := range b.columns {
		places[c.name] = i
	}
	for _, c := range columns {
		if len(b.columns) > 0 && c.Len() != b.rows {
			panic(fmt.Sprintf("table: column %q has %d rows in a batch of %d", c.name, c.Len(), b.rows))
		}
		b.rows = c.Len()
		if i, taken := places[c.name]; taken {
			b.columns[i] = c
		} else {
			places[c.name] = len(b.columns)
			b.columns = append(b.columns, c)
		}
	}
	return b
}

// Beside returns the batch followed by the columns of a user's. One whose name is taken gets the prefix input_.
func (b Batch) Beside(input Batch) Batch {
	columns := input.Columns()
	for i, c := range columns {
		for name := c.Name(); b.Has(name) || name != c.Name() && input.Has(name); {
			name = "input_" + name
			columns[i] = c.Named(name)
		}
	}
	return b.With(columns...)
}

// WithFirst returns the batch with c in front, in place of any column of its name.
func (b Batch) WithFirst(c Column) Batch {
	b.columns = NewBatch(c).With(b.Without(c.name).columns...).columns
	b.rows = c.Len()
	return b
}

// Without returns the batch less the named columns.
func (b Batch) Without(names ...string) Batch {
	dropped := map[string]bool{}
	for _, c := range b.Select(names...) {
		dropped[c.name] = true
	}
	b.columns = slices.DeleteFunc(slices.Clone(b.columns), func(c Column) bool { return dropped[c.name] })
	return b
}

// Take returns the given rows, which may repeat.
func (b Batch) Take(rows []int) Batch {
	taken := Batch{columns: make([]Column, len(b.columns)), rows: len(rows), origins: b.origins.fileOnly()}
	for i, c := range b.columns {
		taken.columns[i] = c.Take(rows)
	}
	return taken
}

// Slice returns the rows from lo up to hi.
func (b Batch) Slice(lo, hi int) Batch {
	if hi-lo == b.rows {
		return b
	}
	return b.Take(sequence(lo, hi))
}

func sequence(lo, hi int) []int {
	rows := make([]int, hi-lo)
	for i := range rows {
		rows[i] = lo + i
	}
	return rows
}

// Concat joins batches that have the same columns.
func Concat(batches []Batch) (Batch, error) {
	all := Batch{columns: slices.Clone(batches[0].columns)}
	for _, b := range batches {
		all.rows += b.rows
		all.origins = append(all.origins, b.origins...)
	}
	for i := range all.columns {
		parts := make([]arrow.Array, len(batches))
		for j, b := range batches {
			parts[j] = b.columns[i].data
			all.columns[i].categories = all.columns[i].categories.followedBy(b.columns[i].categories)
		}
		var err error
		all.columns[i].data, err = concatenate(parts)
		if err != nil {
			return Batch{}, fmt.Errorf("column %q: %w", all.columns[i].name, err)
		}
	}
	return all, nil
}

func (b Batch) record(metadata *arrow.Metadata) arrow.Record {
	fields := make([]arrow.Field, len(b.columns))
	arrays := make([]arrow.Array, len(b.columns))
	for i, c := range b.columns {
		fields[i] = arrow.Field{Name: c.name, Type: c.data.DataType(), Nullable: true}
		arrays[i] = c.data
	}
	return array.NewRecord(arrow.NewSchema(fields, metadata), arrays, int64(b.rows))
}

var allocator = memory.DefaultAllocator
