package ingest

import (
	"fmt"
	"slices"
	"strings"

	"gossipdex/pkg/table"
)

const wantedVectors = "bags or vectors"

func chooseColumns(t table.Table, options Options) (names []string, wide bool, err error) {
	switch kind := t.Meta.Kind; {
	case options.Columns != nil:
		names, err = namedColumns(t, options.Columns...)
		return names, true, err
	case options.VectorColumn != "":
		names, err = namedColumns(t, options.VectorColumn)
		return names, false, err
	case kind != "" && kind != table.KindBags && kind != table.KindVectors && kind != table.KindDocuments:
		return nil, false, t.WrongKind(wantedVectors, "")
	case t.Schema.Has(table.Bag):
		return []string{table.Bag}, false, nil
	case t.Schema.Has(table.Vector):
		return []string{table.Vector}, false, nil
	}
	return guessColumns(t)
}

func guessColumns(t table.Table) (names []string, wide bool, err error) {
	var lists []string
	var parseErr error
	for _, c := range t.Schema.Columns() {
		switch name := c.Name(); {
		case name == t.Meta.IDColumn || isReserved(name) || isIDName(name) || isRowIndex(name):
		case c.NumberDepth() > 0:
			lists = append(lists, name)
		case c.IsNumber():
			names = append(names, name)
		case parseErr == nil:
			parseErr = c.ParseError()
		}
	}
	switch {
	case len(lists) == 1:
		return lists, false, nil
	case len(lists) > 1:
		return nil, false, t.Errorf("the columns %s all hold vectors; choose one with --vector-column", table.Abridge(lists))
	case t.Schema.Has(table.Keywords):
		return nil, false, t.WrongKind(wantedVectors, "it holds documents")
	case parseErr != nil:
		return nil, false, fmt.Errorf("%w (--columns names the coordinates)", parseErr)
	case len(names) == 0:
		return nil, false, t.WrongKind(wantedVectors, "it has no numbers")
	}
	if i := slices.IndexFunc(names, isAnswerName); i >= 0 && len(names) > 1 {
		return nil, false, t.Errorf("the column %q may be a coordinate or a label; name the coordinates with --columns, as in --columns %s",
			names[i], rangeWithout(names, i))
	}
	return names, true, nil
}

// isAnswerName accepts the names of columns that usually hold what a clustering should find.
func isAnswerName(name string) bool {
	return slices.Contains([]string{"class", "target", "cluster", "labels"}, strings.ToLower(name))
}

// rangeMark stands between the first and last of a run of columns.
const rangeMark = ".."

// rangeWithout writes all names but one for --columns.
func rangeWithout(names []string, i int) string {
	var parts []string
	for _, run := range [][]string{names[:i], names[i+1:]} {
		if len(run) > 3 {
			run = []string{run[0] + rangeMark + run[len(run)-1]}
		}
		parts = append(parts, run...)
	}
	return strings.Join(parts, ",")
}

// namedColumns looks up names and ranges of names, and returns the table's spelling of each.
func namedColumns(t table.Table, wanted ...string) (names []string, err error) {
	all := t.Schema.Names()
	place := func(name string) int { return slices.Index(all, t.Schema.Column(strings.TrimSpace(name)).Name()) }
	for _, name := range wanted {
		first := place(name)
		last := place(name)
		if from, to, isRange := strings.Cut(name, rangeMark); first < 0 && isRange {
			first = place(from)
			last = place(to)
		}
		if first < 0 || last < first {
			return nil, t.Errorf("it has no column %q (its columns: %s)", name, table.Abridge(all))
		}
		names = append(names, all[first:last+1]...)
	}
	return names, nil
}
