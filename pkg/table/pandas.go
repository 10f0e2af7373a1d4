package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
)

// UnnamedIndex is the column in which pandas stores an index that has no name.
const UnnamedIndex = "__index_level_0__"

// rangeIndex is a RangeIndex, which pandas keeps only in a file's metadata.
type rangeIndex struct {
	Kind              string
	Name              any
	Start, Stop, Step int64
}

func (r rangeIndex) rows() int64 {
	return max(0, (r.Stop-r.Start+r.Step-int64(cmp.Compare(r.Step, 0)))/r.Step)
}

// pandasIndex returns the levels of a data frame's index: columns of the file, or else a range.
func pandasIndex(metadata arrow.Metadata) (stored []string, counted *rangeIndex) {
	described, _ := metadata.GetValue("pandas")
	// The rest may hold NaN, which only Python takes for JSON.
	_, list, _ := strings.Cut(described, `"index_columns":`)
	if json.NewDecoder(strings.NewReader(list)).Decode(&stored) == nil {
		return stored, nil
	}
	var ranges []rangeIndex
	err := json.NewDecoder(strings.NewReader(list)).Decode(&ranges)
	if err != nil || len(ranges) != 1 || ranges[0].Kind != "range" || ranges[0].Step == 0 {
		return nil, nil
	}
	return nil, &ranges[0]
}

// withPandasIndex notes the index of a data frame, and makes a column of a range. The count of rows
// is unknown if negative.
func (t Table) withPandasIndex(metadata arrow.Metadata, rows int64) (Table, error) {
	stored, counted := pandasIndex(metadata)
	switch {
	case len(stored) > 0:
		t.Meta.Index = stored // even those that it lacks, which a partition's folder may supply
		return t, nil
	case counted == nil || counted.Name == nil && counted.Start == 0 && counted.Step == 1:
		return t, nil
	case rows < 0:
		rows = 0
		var err error
		t, err = t.Spool(func(b Batch) error {
			rows += int64(b.Rows())
			return nil
		})
		if err != nil {
			return Table{}, err
		}
	}
	if rows != counted.rows() { // rows were added or dropped since, so pandas ignores it too
		t.Meta.LostIndex, _ = counted.Name.(string)
		return t, nil
	}
	return t.withRange(*counted), nil
}

func (t Table) withRange(r rangeIndex) Table {
	name := fmt.Sprint(r.Name)
	if r.Name == nil || name == "" || t.Schema.Has(name) {
		name = UnnamedIndex
	}
	if t.Schema.Has(name) {
		return t
	}
	t, _ = t.Map(func(b Batch) (Batch, error) { // which cannot fail
		values := make([]int64, b.Rows())
		for i := range values {
			values[i] = r.Start
			r.Start += r.Step
		}
		return b.WithFirst(NewNumbers(name, values)), nil
	})
	t.Meta.Index = []string{name}
	return t
}

// dropPartialIndex removes an unnamed index of numbers unless all the tables have one. pandas stores
// none for a part that counts from 0, and nothing tells whether the other parts go on from there.
func dropPartialIndex(tables []Table) []Table {
	if !slices.ContainsFunc(tables, func(t Table) bool { return !t.Schema.Has(UnnamedIndex) }) {
		return tables
	}
	tables = slices.Clone(tables)
	for i, t := range tables {
		if !t.Schema.Has(UnnamedIndex) || !t.Schema.Column(UnnamedIndex).IsNumber() {
			continue
		}
		if t.Meta.IDColumn == UnnamedIndex {
			t.Meta.IDColumn = ""
		}
		tables[i], _ = t.Map(func(b Batch) (Batch, error) { return b.Without(UnnamedIndex), nil }) // which cannot fail
	}
	return tables
}
