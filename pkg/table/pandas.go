package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
)

// unnamedIndex is the column in which pandas stores an index that has no name.
const unnamedIndex = "__index_level_0__"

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

// withPandasIndex makes the index of a data frame name the rows, of which there are an unknown
// number if rows is negative.
func (t Table) withPandasIndex(metadata arrow.Metadata, rows int64) (Table, error) {
	stored, counted := pandasIndex(metadata)
	switch {
	case counted == nil:
		return t.indexedBy(slices.DeleteFunc(stored, func(name string) bool { return !t.Schema.Has(name) })...), nil
	case counted.Name == nil && counted.Start == 0 && counted.Step == 1:
		t.hasDefaultIndex = true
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
		return t, nil
	}
	return t.withRange(*counted), nil
}

func (t Table) withRange(r rangeIndex) Table {
	name := fmt.Sprint(r.Name)
	if r.Name == nil || name == "" || t.Schema.Has(name) {
		name = unnamedIndex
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
	return t.indexedBy(name)
}

// indexedBy notes the levels of an index. One that a user has named holds the ids, unless a column
// is called id or the name has another meaning.
func (t Table) indexedBy(levels ...string) Table {
	if len(levels) == 0 {
		return t
	}
	t.Meta.Index = levels
	isTaken := slices.Contains([]string{unnamedIndex, Node, Label, Keywords, Content}, strings.ToLower(levels[0]))
	if len(levels) == 1 && !isTaken && !t.Schema.Has(ID) {
		t.Meta.IDColumn = cmp.Or(t.Meta.IDColumn, levels[0])
	}
	return t
}

// alignIndexes spells out the default index of a data frame's first part, if other parts have theirs.
func alignIndexes(tables []Table) []Table {
	if !slices.ContainsFunc(tables, func(t Table) bool { return t.Schema.Has(unnamedIndex) }) {
		return tables
	}
	tables = slices.Clone(tables)
	for i, t := range tables {
		if t.hasDefaultIndex {
			tables[i] = t.withRange(rangeIndex{Step: 1})
		}
	}
	return tables
}
