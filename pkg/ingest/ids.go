package ingest

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// isReserved reports whether a column's name has a meaning of its own in this toolkit.
func isReserved(name string) bool {
	reserved := []string{table.ID, table.Node, table.Label, table.Vector, table.Bag, table.Keywords, table.Content}
	return slices.Contains(reserved, strings.ToLower(strings.TrimSpace(name)))
}

// isIDName accepts user_id and userId, and not lipid.
func isIDName(name string) bool {
	lower := strings.ToLower(name)
	if lower == table.ID || lower == "caseid" || lower == "rowid" {
		return true
	}
	stem, found := strings.CutSuffix(lower, "id")
	if !found {
		return false
	}
	isCamelCase := name != strings.ToUpper(name) && (strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID"))
	return isCamelCase || strings.ContainsAny(stem[len(stem)-1:], "_- .")
}

// isRowIndex accepts the names under which pandas, polars and R save row numbers.
func isRowIndex(name string) bool {
	return isUnnamedIndex(name) ||
		slices.Contains([]string{"index", "idx", "row_nr", "rowname", "row.names", "...1"}, strings.ToLower(name))
}

func isNoCoordinate(name string) bool { return isReserved(name) || isIDName(name) || isRowIndex(name) }

// idCandidates returns the columns that have the best claim to name the rows.
func idCandidates(names []string, options Options) []string {
	is := func(wanted string) func(string) bool {
		return func(name string) bool { return strings.EqualFold(name, wanted) }
	}
	for _, wanted := range []string{options.IDColumn, table.ID} {
		i := slices.Index(names, wanted)
		if i < 0 {
			i = slices.IndexFunc(names, is(wanted))
		}
		if i >= 0 && wanted != "" {
			return names[i : i+1]
		}
	}
	if ids := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isIDName(name) }); len(ids) > 0 {
		return ids
	}
	i := slices.IndexFunc(names, isRowIndex)
	if i < 0 && slices.ContainsFunc(names, is(table.Keywords)) {
		i = slices.IndexFunc(names, is(gridRow)) // documents have no coordinates for it to be
	}
	return names[max(i, 0) : i+1]
}

// gridRow is as often a position in a grid as a row's number.
const gridRow = "row"

// idName returns the column that names the rows, or "" if there is none or there are several.
func idName(names []string, options Options) string {
	if ids := idCandidates(names, options); len(ids) == 1 {
		return ids[0]
	}
	return ""
}

// findID is idName for a table, which may state its own.
func findID(t table.Table, options Options) (string, error) {
	if t.Meta.Kind.IsIndex() {
		options.IDColumn = "" // it is meant for the tables beside the index
	}
	names := t.Schema.Names()
	if options.IDColumn != "" && !t.Schema.Has(options.IDColumn) {
		return "", t.Errorf("--id-column: it has no column %q (its columns: %s)", options.IDColumn, table.Abridge(names))
	}
	options.IDColumn = cmp.Or(options.IDColumn, t.Meta.IDColumn)
	id := idName(names, options)
	if options.IDColumn == "" && !isIDName(id) {
		id = cmp.Or(namedIndex(t), id)
	}
	return id, nil
}

// namedIndex returns the index of a data frame, if a user gave it a name that has no other meaning.
func namedIndex(t table.Table) string {
	index := t.Meta.Index
	if len(index) != 1 || !t.Schema.Has(index[0]) || isUnnamedIndex(index[0]) || isReserved(index[0]) {
		return ""
	}
	return index[0]
}

func isUnnamedIndex(name string) bool {
	return name == table.UnnamedIndex || strings.HasPrefix(name, table.UnnamedPrefix+"0")
}

// findColumns finds the ids of one file, and its keywords if options ask for them.
func findColumns(t table.Table, options Options) (_ table.Table, err error) {
	t.Meta.IDColumn, err = findID(t, options)
	if err != nil {
		return table.Table{}, err
	}
	if t.Meta.LostIndex != "" && t.Meta.IDColumn == "" && options.IDs == "" {
		options.note("%s: its index %q cannot name the rows, as pandas stored only a range that does not fit them; save it after reset_index()", t.Name, t.Meta.LostIndex)
	}
	if !options.Keywords {
		return t, nil
	}
	return withKeywordLists(t, options)
}

// WithIDs returns t with Meta.IDColumn set. A table without ids gets its row numbers, from 0.
func WithIDs(t table.Table) (table.Table, error) {
	if t.Meta.IDColumn != "" {
		return t, nil
	}
	if ids := idCandidates(t.Schema.Names(), Options{}); len(ids) > 1 {
		return table.Table{}, t.Errorf("any of the columns %s could name the rows; choose one with --id-column", table.Abridge(ids))
	}
	t.Meta.IDColumn = table.ID
	next := int64(0)
	return t.Map(func(b table.Batch) (table.Batch, error) {
		ids := make([]int64, b.Rows())
		for i := range ids {
			ids[i] = next
			next++
		}
		return b.WithFirst(table.NewNumbers(table.ID, ids)), nil
	})
}

// IDs reads a batch's ids as text. A row without one is an error.
func IDs(t table.Table, b table.Batch) ([]string, error) {
	column := b.Column(t.Meta.IDColumn)
	if err := column.Complete(); err != nil {
		return nil, err
	}
	return column.Strings()
}

// UniqueIDs is IDs for a whole table in one batch, and refuses two rows with one id.
func UniqueIDs(t table.Table, all table.Batch) ([]string, error) {
	ids, err := IDs(t, all)
	if areAscending(ids) {
		return ids, err
	}
	seen := make(map[string]struct{}, len(ids))
	for row, id := range ids {
		seen[id] = struct{}{}
		if len(seen) <= row { // one look-up rather than two
			return nil, all.Errorf(row, "two rows have the id %q", id)
		}
	}
	return ids, err
}

// areAscending spares a set for ids that count up, as most do: each is longer than the last, or sorts after it.
func areAscending(ids []string) bool {
	for i := 1; i < len(ids); i++ {
		if before, id := ids[i-1], ids[i]; len(id) < len(before) || len(id) == len(before) && id <= before {
			return false
		}
	}
	return true
}

// NameRows gives t the column id from the file options.IDs, if there is one. A wrong count of
// names is the last item of the batches.
func NameRows(t table.Table, stdin io.Reader, options Options) (table.Table, error) {
	if options.IDs == "" {
		return t, nil
	}
	file, in, err := files.Open(options.IDs, stdin)
	if err != nil {
		return table.Table{}, err
	}
	names, err := readNames(in)
	if err != nil {
		return table.Table{}, files.WithPath(file, err)
	}
	rows := 0
	t.Meta.IDColumn = table.ID
	named, err := t.Map(func(b table.Batch) (table.Batch, error) {
		rows += b.Rows()
		if rows > len(names) {
			return table.Batch{}, t.Errorf("it has more rows than %s has names (%d)", file, len(names))
		}
		return b.WithFirst(table.NewStrings(table.ID, names[rows-b.Rows():rows])), nil
	})
	return named.Finally(func() error {
		if rows < len(names) {
			return t.Errorf("it has %d rows, but %s has %d names", rows, file, len(names))
		}
		return nil
	}), err
}

// readNames allows blank lines only at the end, as one elsewhere may stand for a row.
func readNames(stored io.Reader) (names []string, err error) {
	in, err := files.NewInput(stored)
	if err != nil {
		return nil, err
	}
	err = Lines(in, func(line int, name string) error {
		name = strings.TrimSpace(name)
		if name == "" {
			return nil
		}
		names = append(names, name)
		if line > len(names) {
			return errors.New("a blank line comes before it, where a name should be")
		}
		return nil
	})
	return names, err
}
