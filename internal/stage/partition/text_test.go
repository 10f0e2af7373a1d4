package partition_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/stage/partition"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// A column draws its cells from one of these, so that most columns look like some type.
var (
	textCells = [][]string{
		{"0", "1", "2", "255", "256", "-7", "400", "410", "2019", "2020"},
		{"1.5", "-0.25", "2.0", "1.234", "0.30000000000000004"},
		{"0.50", "1e3", "+33123", "-1.50", "007", "-0", ".5", "9007199254740993", "99999999999999999999", "1e999", "nan"},
		{"1,5", "-2,25", "1,234", "3"},
		{"true", "false", "True", "FALSE"},
		{"", "NA", "-", "null", " 1", "2 "},
		{"[1,2]", "[1.5,2.0]", "[1, 2.50]", "[]", `["a","é\u0041"]`, `[{"a":1}]`, "[[1],[2.5]]", "[1,null]", "['a', 'b']"},
		{"cat", "dog", "b.jpg", "é"},
		{"a b", "a|b", "a;b", "a,b", "a\tb", "x 1", `5" disk`, `"q"`, "two\nlines", " a ", "#1", "it's", "+33 1 23"},
	}
	jsonCells = [][]string{
		{"0", "1", "-7", "9007199254740993", "null"},
		{"1.5", "2.0", "-0.25"},
		{"1", "0.50", "1e3", "-0", "99999999999999999999"},
		{"true", "false"},
		{`"1"`, `"0.50"`, `"1,5"`, `""`, `" a "`, `"'=x"`, `"null"`},
		{`"cat"`, `"a b"`, `"a|b"`, `"a;b"`, `"[1]"`},
		{"[1,2]", "[]", "[9007199254740993]", `["a",1]`, "[[1],[]]", "[null]"},
		{`{"a":[1,2]}`, "{}", `{"a":0.50}`},
	}
	columnNames = []string{"a", "b", "c", "name", "label", "content", "keywords", "tags", "row", "index", "user_id", "item_id", "id", "400", "410"}
)

// textTable is a random file, as its header, if any, and the cells of each row.
type textTable struct {
	rng       *rand.Rand
	isJSON    bool
	separator rune
	names     []string
	hasHeader bool
	kinds     []int
	rows      [][]string
}

func randomTable(seed uint64) textTable {
	rng := rand.New(rand.NewPCG(seed, 0))
	f := textTable{rng: rng, isJSON: seed%3 == 0, separator: rune(",,;\t|"[rng.IntN(5)]), hasHeader: rng.IntN(4) > 0}
	for _, i := range rng.Perm(len(columnNames))[:1+rng.IntN(4)] {
		f.names = append(f.names, columnNames[i])
		f.kinds = append(f.kinds, rng.IntN(len(f.cells())))
	}
	for range 1 + rng.IntN(4) {
		f.rows = append(f.rows, f.randomRow(0.05))
	}
	return f
}

func (f textTable) cells() [][]string {
	if f.isJSON {
		return jsonCells
	}
	return textCells
}

// randomRow has some share of cells that are unlike their column. It is never blank.
func (f textTable) randomRow(odd float64) []string {
	row := make([]string, len(f.kinds))
	for strings.Join(row, "") == "" {
		for i, kind := range f.kinds {
			if f.rng.Float64() < odd {
				kind = f.rng.IntN(len(f.cells()))
			}
			row[i] = f.cells()[kind][f.rng.IntN(len(f.cells()[kind]))]
		}
	}
	return row
}

func (f textTable) String() string {
	var text strings.Builder
	if f.isJSON {
		for _, row := range f.rows {
			var pairs []string
			for i, cell := range row {
				pairs = append(pairs, fmt.Sprintf("%q: %s", f.names[i], cell))
			}
			fmt.Fprintf(&text, "{%s}\n", strings.Join(pairs, ", "))
		}
		return text.String()
	}
	w := csv.NewWriter(&text)
	w.Comma = f.separator
	if f.hasHeader {
		_ = w.Write(f.names) // to memory
	}
	_ = w.WriteAll(f.rows)
	return text.String()
}

func partitioned(t *testing.T, text string, options ingest.Options, format table.Format) (out, idColumn string) {
	in, err := ingest.Read("in", strings.NewReader(text), options)
	if err == nil {
		in, err = partition.Deal(in, partition.Options{Nodes: 2, By: partition.Random})
	}
	var written strings.Builder
	if err == nil {
		err = table.Write(&written, format, in)
	}
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return written.String(), in.Meta.IDColumn
}

func TestUnusedCellsComeBack(t *testing.T) {
	for seed := range uint64(500) {
		f := randomTable(seed)
		f.hasHeader = true
		text, id := partitioned(t, f.String(), ingest.Options{Header: ingest.HeaderYes, Separator: byte(f.separator)}, table.Arrow)
		format, rowsOf := table.CSV, csvRows
		if f.isJSON {
			format, rowsOf = table.JSONLines, jsonRows
		}
		text, _ = partitioned(t, text, ingest.Options{}, format)
		got := rowsOf(t, text)
		if len(got) != len(f.rows) {
			t.Fatalf("seed %d: %q came back as %q", seed, f, text)
		}
		for row, cells := range f.rows {
			for i, name := range f.names {
				if name != id && got[row][name] != cells[i] {
					t.Fatalf("seed %d: %q came back as %q in %q", seed, cells[i], got[row][name], f)
				}
			}
		}
	}
}

func csvRows(t *testing.T, text string) (rows []map[string]string) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func jsonRows(t *testing.T, text string) (rows []map[string]string) {
	for line := range bytes.Lines([]byte(text)) {
		var values map[string]json.RawMessage
		if err := json.Unmarshal(line, &values); err != nil {
			t.Fatal(err)
		}
		row := map[string]string{}
		for name, value := range values {
			row[name] = string(value)
		}
		rows = append(rows, row)
	}
	return rows
}

// A reading is what some stage makes of each row of a file, without flags.
type reading func(table.Table, table.Batch) ([]string, error)

var readings = map[string]reading{
	"cells": func(_ table.Table, all table.Batch) (rows []string, err error) {
		for row := range all.Rows() {
			cells := map[string]string{}
			for _, c := range all.Slice(row, row+1).Columns() {
				if !c.IsNull(0) {
					cells[c.Name()] = cellText(c)
				}
			}
			rows = append(rows, fmt.Sprintf("%q", cells))
		}
		return rows, nil
	},
	"ids": func(t table.Table, all table.Batch) ([]string, error) {
		if t.Meta.IDColumn == "" {
			return slices.Repeat([]string{"its number"}, all.Rows()), nil
		}
		return ingest.IDs(t, all)
	},
	"vectors": func(t table.Table, all table.Batch) (rows []string, err error) {
		layout, err := ingest.FindVectors(t, ingest.Options{})
		if err != nil || layout.IsBags { // only a bag that is not empty shows that a column holds bags
			return nil, cmp.Or(err, errors.ErrUnsupported)
		}
		v, err := layout.Read(all)
		for row := 0; err == nil && row < all.Rows(); row++ {
			rows = append(rows, fmt.Sprint(layout.Columns, v.Of(row).AppendFloats(nil)))
		}
		return rows, err
	},
	"keywords": func(_ table.Table, all table.Batch) (rows []string, err error) {
		lists, err := all.Column(table.Keywords).StringLists()
		for _, list := range lists {
			rows = append(rows, fmt.Sprintf("%q", keywords.NewSet(list)))
		}
		return rows, err
	},
}

// cellText is the value of a column's only row, whatever type the other rows gave the column.
func cellText(c table.Column) string {
	var line bytes.Buffer
	var values map[string]json.RawMessage
	_ = table.Write(&line, table.JSONLines, table.Of(table.Meta{}, table.NewBatch(c))) // to memory
	_ = json.Unmarshal(line.Bytes(), &values)
	text := string(values[c.Name()])
	_ = json.Unmarshal(values[c.Name()], &text) // if it is a string
	return text
}

func (f textTable) read(aspect string) ([]string, error) {
	t, err := ingest.Read("in", strings.NewReader(f.String()), ingest.Options{Keywords: aspect == "keywords"})
	if err != nil {
		return nil, err
	}
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	return readings[aspect](t, all)
}

func TestAddingARowChangesNoOther(t *testing.T) {
	compared := map[string]int{}
	for seed := range uint64(1500) {
		f := randomTable(seed)
		longer := f
		at := 1 + f.rng.IntN(len(f.rows)) // the first row of a file may be its header
		longer.rows = slices.Insert(slices.Clone(f.rows), at, f.randomRow(0.5))
		for aspect := range readings {
			before, errBefore := f.read(aspect)
			after, errAfter := longer.read(aspect)
			if errBefore != nil || errAfter != nil || len(before) == 0 {
				continue
			}
			compared[aspect]++
			added := at + len(after) - len(longer.rows)
			if len(after) != len(before)+1 || !reflect.DeepEqual(before, slices.Delete(slices.Clone(after), added, added+1)) {
				t.Errorf("seed %d: the %s of %q are %s, but those of %q are %s", seed, aspect, f, before, longer, after)
			}
		}
	}
	for aspect := range readings {
		if compared[aspect] < 100 {
			t.Errorf("only %d files had %s to compare", compared[aspect], aspect)
		}
	}
}
