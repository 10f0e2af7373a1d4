package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

const wantedVectors, noNumbers = "bags or vectors", "it has no numbers"

// chooseColumns finds none in a table without numbers.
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
	return guessColumns(t, options)
}

func guessColumns(t table.Table, options Options) (names []string, wide bool, err error) {
	var lists, doubtful []string
	for _, c := range t.Schema.Columns() {
		notation := t.Meta.Numerals.Of(c)
		switch name := c.Name(); {
		case strings.EqualFold(name, options.IDColumn) || slices.Contains(t.Meta.Index, name):
		case isDoubtfulID(t, c):
			doubtful = append(doubtful, name)
		case name == t.Meta.IDColumn || isNoCoordinate(name):
		case notation == table.QuotedDigits:
			doubtful = append(doubtful, name)
		case c.NumberDepth() > 0 || notation.Depth() > 0:
			lists = append(lists, name)
		case c.IsNumber() || notation != "":
			names = append(names, name)
		}
	}
	switch {
	case len(lists) == 1:
		return lists, false, nil
	case len(lists) > 1:
		return nil, false, t.Errorf("the columns %s all hold vectors; choose one with --vector-column", table.Abridge(lists))
	case t.Schema.Has(table.Keywords):
		return nil, false, t.WrongKind(wantedVectors, "it holds documents")
	case len(doubtful) > 0:
		return nil, false, t.Errorf("the column %q may hold names or coordinates; give --id-column %[1]s, or name the coordinates with --columns", doubtful[0])
	}
	if i := slices.IndexFunc(names, isAnswerName); i >= 0 && len(names) > 1 {
		return nil, false, t.Errorf("the column %q may be a coordinate or a label; name the coordinates with --columns, as in --columns %s",
			names[i], rangeWithout(names, i))
	}
	return names, true, nil
}

// isDoubtfulID accepts numbers called row, and an index that holds fractions.
func isDoubtfulID(t table.Table, c table.Column) bool {
	mayHoldFractions := t.Meta.Numerals.Of(c) != "" || strings.HasPrefix(c.Type(), "float")
	switch strings.ToLower(c.Name()) {
	case gridRow:
		return c.Name() != t.Meta.IDColumn && (c.IsNumber() || mayHoldFractions)
	case "index", "idx":
		return mayHoldFractions
	}
	return false
}

// unclaimed has the columns that are not known to be ids, or anything else with a meaning of its own.
func unclaimed(t table.Table, options Options) table.Batch {
	others := t.Schema.Without(t.Meta.Index...).Without(t.Meta.IDColumn, options.IDColumn)
	return others.Without(slices.DeleteFunc(others.Names(), func(name string) bool { return !isNoCoordinate(name) })...)
}

// asideCheck lists the columns of text that a guess left out, until the first rows have been checked.
type asideCheck []string

// textAside has the columns of text that are neither coordinates nor known to be something else.
func textAside(t table.Table, coordinates []string, options Options) asideCheck {
	others := unclaimed(t, options).Without(coordinates...)
	return slices.DeleteFunc(others.Names(), func(name string) bool { return !others.Column(name).IsText() })
}

// check refuses measurements among the strings left aside. Another program that saves our
// table again drops the metadata which says that they are numbers.
func (a *asideCheck) check(b table.Batch) error {
	if len(*a) == 0 || b.Rows() == 0 {
		return nil
	}
	for _, c := range b.Slice(0, min(b.Rows(), sampleSize)).Select(*a...) {
		cells, err := c.Strings()
		if err != nil {
			return err
		}
		if areMeasurements(cells) {
			return c.Errorf(-1, "holds numbers as text, which may be coordinates; name the coordinates with --columns")
		}
	}
	*a = nil
	return nil
}

// areMeasurements accepts numbers with fractions that seldom repeat, unlike codes and versions.
func areMeasurements(cells []string) bool {
	const fewest = 3
	fractions := map[string]bool{}
	for _, cell := range cells {
		if isPlainDecimal(cell) {
			fractions[cell] = true
		} else if !isNumber(cell) {
			return false
		}
	}
	return len(fractions) >= max(fewest, len(cells)/4)
}

// parseNumerals returns the batch with numbers in those of the layout's columns that are text.
func (l *VectorLayout) parseNumerals(b table.Batch) (table.Batch, error) {
	if l.numerals == nil {
		return b, nil
	}
	columns := b.Select(l.Columns...)
	errs := make([]error, len(columns))
	parallel.For(len(columns), func(_, i int) {
		if notation := l.numerals.Of(columns[i]); notation != "" {
			columns[i], errs[i] = columns[i].Parsed(notation)
		}
	})
	switch err := cmp.Or(errs...); {
	case err == nil:
		return b.With(columns...), nil
	case l.IsWide:
		return table.Batch{}, fmt.Errorf("%w (--columns names the coordinates)", err)
	default:
		return table.Batch{}, err
	}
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
		last := first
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
