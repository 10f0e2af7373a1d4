package ingest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

var keywordNames = []string{table.Keywords, "tags", "keyword", "tag"}

// findKeywords returns the column that holds a table's keywords, or "". Free text is not that column.
func findKeywords(t table.Table, options Options) (string, error) {
	if name := options.KeywordsColumn; name != "" && !t.Schema.Has(name) {
		return "", t.Errorf("--keywords-column: it has no column %q (its columns: %s)", name, table.Abridge(t.Schema.Names()))
	}
	candidates := t.Schema.Without(t.Meta.TextColumns...)
	if t.Schema.Has(table.Keywords) && !candidates.Has(table.Keywords) {
		return "", nil // no other column can take that name
	}
	for _, name := range append([]string{options.KeywordsColumn}, keywordNames...) {
		if name != "" && candidates.Has(name) {
			return t.Schema.Column(name).Name(), nil
		}
	}
	return "", nil
}

// findText returns the columns of free text. It leaves to requireText a file that may have no documents to put.
func findText(t table.Table, options Options) ([]string, error) {
	if options.TextColumns == nil || t.Meta.Kind == table.KindIndex {
		return t.Meta.TextColumns, nil
	}
	names := []string{}
	for _, name := range options.TextColumns {
		switch {
		case name == "":
		case strings.EqualFold(name, table.Keywords) && options.KeywordsColumn != "", strings.EqualFold(name, options.KeywordsColumn):
			return nil, t.Errorf("--text-column %s does not go with --keywords-column %s", name, options.KeywordsColumn)
		case t.Schema.Has(name):
			names = append(names, t.Schema.Column(name).Name())
		case options.TextAdvice != "" || t.Schema.Has(table.Deleted) || len(t.Schema.Names()) == 0:
			names = append(names, name)
		default:
			return nil, lacksText(t, name, options)
		}
	}
	return append([]string{}, batch.SortedSet(names)...), nil // not nil, as they were named
}

// requireText makes a file that lacks a column of free text fail at its first row that is no
// deletion, as that document would lose its words.
func requireText(t table.Table, options Options) (table.Table, error) {
	missing := slices.IndexFunc(options.TextColumns, func(name string) bool { return name != "" && !t.Schema.Has(name) })
	if missing < 0 || t.Meta.Kind == table.KindIndex {
		return t, nil
	}
	return t.Map(func(b table.Batch) (table.Batch, error) {
		kept, _, err := SplitDeleted(b)
		if len(kept) > 0 {
			err = lacksText(t, options.TextColumns[missing], options)
		}
		return b, err
	})
}

func lacksText(t table.Table, name string, options Options) error {
	lack := fmt.Sprintf("it has no column %q (its columns: %s)", name, table.Abridge(t.Schema.Names()))
	if options.TextAdvice == "" {
		return t.Errorf("--text-column: %s", lack)
	}
	return t.Errorf("%s; %s", lack, options.TextAdvice)
}

// withKeywordLists gives one file's keywords, if it has any, as lists in the column keywords.
func withKeywordLists(t table.Table, options Options) (_ table.Table, err error) {
	t.Meta.TextColumns, err = findText(t, options)
	if err == nil {
		t, err = requireText(t, options)
	}
	if err != nil {
		return table.Table{}, err
	}
	name, err := findKeywords(t, options)
	if err == nil {
		t, err = splitColumns(t, append([]string{name}, options.MoreKeywords...), options.KeywordSeparator)
	}
	if err != nil || name == "" || strings.EqualFold(name, table.Keywords) {
		return t, err
	}
	return t.Map(func(b table.Batch) (table.Batch, error) {
		if displaced := b.Column(table.Keywords); b.Has(table.Keywords) {
			b = b.Without(table.Keywords).With(displaced.Named("other_" + table.Keywords))
		}
		lists := b.Column(name).Named(table.Keywords)
		if name != t.Meta.IDColumn {
			b = b.Without(name)
		}
		return b.With(lists), nil
	})
}

// splitColumns makes lists of those named columns that a file has as text. Unless a separator is
// given, the file is then held in memory, as every cell has a say in it.
func splitColumns(t table.Table, names []string, separator string) (_ table.Table, err error) {
	names = slices.DeleteFunc(names, func(name string) bool {
		_, _, notLists := t.Schema.Column(name).Items()
		return name == "" || !t.Schema.Has(name) || notLists == nil
	})
	if len(names) == 0 {
		return t, nil
	}
	if separator == "" {
		var all []table.Batch
		var columns []table.Column
		for b, err := range t.Batches {
			if err != nil {
				return table.Table{}, err
			}
			all = append(all, b)
			columns = append(columns, b.Select(names...)...)
		}
		t.Batches = parallel.Items(all)
		separator, err = findKeywordSeparator(columns)
		if err != nil {
			return table.Table{}, err
		}
	}
	return t.Map(func(b table.Batch) (table.Batch, error) {
		for _, column := range b.Select(names...) {
			cells, err := keywordCells(column)
			if err != nil {
				return table.Batch{}, err
			}
			b = b.With(table.NewStringLists(column.Name(), batch.Map(cells, func(cell string) []string { return splitKeywords(cell, separator) })))
		}
		return b, nil
	})
}

func keywordCells(c table.Column) ([]string, error) {
	cells, err := c.Strings()
	if c.IsJSON() {
		cells = batch.Map(cells, table.JSONText)
	}
	return batch.Map(cells, strings.TrimSpace), err
}

// findKeywordSeparator returns the only one of | ; and , that the cells hold.
func findKeywordSeparator(columns []table.Column) (string, error) {
	var found string
	var spaced error
	for _, column := range columns {
		cells, err := keywordCells(column)
		if err != nil {
			return "", err
		}
		for row, cell := range cells {
			if _, isList := keywordList(cell); isList {
				continue
			}
			if resemblesList(cell) {
				return "", column.Errorf(row, `holds %.40q, which looks like a list but cannot be read as one; write it as ["a", "b"], or give --keyword-separator to split it as text`, cell)
			}
			for _, mark := range []string{"|", ";", ","} {
				if mark == found || !strings.Contains(cell, mark) {
					continue
				}
				if found != "" {
					return "", column.Errorf(row, "could have its keywords separated by %q or by %q; say which with --keyword-separator", found, mark)
				}
				found = mark
			}
			if spaced == nil && strings.ContainsFunc(cell, unicode.IsSpace) {
				spaced = column.Errorf(row, "holds %.40q, which may be one keyword or several; give --keyword-separator '|' for one, or --keyword-separator space", cell)
			}
		}
	}
	if found == "" {
		return "|", spaced
	}
	return found, nil
}

func splitKeywords(cell, separator string) []string {
	words, isList := keywordList(cell)
	switch {
	case isList:
	case separator == " ":
		words = strings.Fields(cell)
	default:
		words = strings.Split(cell, separator)
	}
	return slices.DeleteFunc(batch.Map(words, strings.TrimSpace), func(word string) bool { return word == "" })
}

// keywordList reads a JSON array, and a list, set or tuple as Python, NumPy or R prints one.
func keywordList(cell string) (words []string, ok bool) {
	if table.IsJSONArray(cell) {
		return batch.Map(slices.DeleteFunc(table.JSONItems(cell), func(raw string) bool { return raw == "null" }), table.JSONText), true
	}
	if slices.Contains([]string{"()", "{}", "set()", "character(0)"}, cell) {
		return nil, true
	}
	items, ok := cutBrackets(cell)
	if !ok || !strings.ContainsAny(items, `'"`) { // (1999) is a keyword
		return nil, false
	}
	for items != "" {
		match := listItem().FindStringSubmatch(items)
		if match == nil {
			return nil, false
		}
		quoted, number := cmp.Or(match[1], match[2]), match[3]
		if quoted != "" {
			words = append(words, unescapePython(quoted[1:len(quoted)-1]))
		} else if number != "" {
			words = append(words, number)
		}
		items = items[len(match[0]):]
	}
	return words, true
}

// listItem matches a string, a number or a missing value, and what parts it from the next.
var listItem = sync.OnceValue(func() *regexp.Regexp {
	const quoted = `('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`
	return regexp.MustCompile(`^\s*(?:u?` + quoted + `|np\.str_\(` + quoted + `\)|(-?\d[\d.]*)|None|nan|NA)(?:\s*,\s*|\s+|$)`)
})

// unescapePython reads such as \' and \xa0. An unknown escape stays as it is, as in Python.
func unescapePython(text string) string {
	var out strings.Builder
	for text != "" {
		quote := byte('"')
		if strings.HasPrefix(text, `\'`) {
			quote = '\''
		}
		r, _, rest, err := strconv.UnquoteChar(text, quote)
		if err != nil {
			r, rest = rune(text[0]), text[1:]
		}
		out.WriteRune(r)
		text = rest
	}
	return out.String()
}

// cutBrackets returns what stands between the brackets at both ends of a cell.
func cutBrackets(cell string) (inner string, ok bool) {
	for _, pair := range [][2]string{{"[", "]"}, {"{", "}"}, {"(", ")"}, {"c(", ")"}} {
		if rest, found := strings.CutPrefix(cell, pair[0]); found {
			return strings.CutSuffix(rest, pair[1])
		}
	}
	return "", false
}

// resemblesList accepts [a, b], whose brackets would end up in keywords, but not (a)|(b).
func resemblesList(cell string) bool {
	inner, ok := cutBrackets(cell)
	if !ok {
		return false
	}
	closing := strings.IndexAny(inner, ")]}")
	closesEarly := closing >= 0 && !strings.ContainsAny(inner[:closing], "([{")
	return strings.IndexAny(inner, `'"`) == 0 || !closesEarly && strings.ContainsAny(inner, "|;,")
}
