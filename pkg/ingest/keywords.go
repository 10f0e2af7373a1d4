package ingest

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

var keywordNames = []string{table.Keywords, "tags", "keyword", "tag"}

// findKeywords returns the column that holds a table's keywords, or "".
func findKeywords(t table.Table, options Options) (string, error) {
	if name := options.KeywordsColumn; name != "" && !t.Schema.Has(name) {
		return "", t.Errorf("--keywords-column: it has no column %q (its columns: %s)", name, table.Abridge(t.Schema.Names()))
	}
	for _, name := range append([]string{options.KeywordsColumn}, keywordNames...) {
		if name != "" && t.Schema.Has(name) {
			return t.Schema.Column(name).Name(), nil
		}
	}
	return "", nil
}

// withKeywordLists gives one file's keywords, if it has any, as lists in the column keywords. If
// they are text, the file is held in memory, as every cell has a say in the separator.
func withKeywordLists(t table.Table, options Options) (table.Table, error) {
	name, err := findKeywords(t, options)
	if err != nil || name == "" {
		return t, err
	}
	separator := options.KeywordSeparator
	_, _, notLists := t.Schema.Column(name).Items()
	if notLists != nil && separator == "" {
		var all []table.Batch
		for b, err := range t.Batches {
			if err != nil {
				return table.Table{}, err
			}
			all = append(all, b)
		}
		t.Batches = parallel.Items(all)
		separator, err = findKeywordSeparator(all, name)
		if err != nil {
			return table.Table{}, err
		}
	}
	return t.Map(func(b table.Batch) (table.Batch, error) {
		if notLists != nil {
			cells, err := keywordCells(b.Column(name))
			if err != nil {
				return table.Batch{}, err
			}
			b = b.With(table.NewStringLists(name, batch.Map(cells, func(cell string) []string { return splitKeywords(cell, separator) })))
		}
		if strings.EqualFold(name, table.Keywords) {
			return b, nil
		}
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

func keywordCells(c table.Column) ([]string, error) {
	cells, err := c.Strings()
	if c.IsJSON() {
		cells = batch.Map(cells, table.JSONText)
	}
	return batch.Map(cells, strings.TrimSpace), err
}

// findKeywordSeparator returns the only one of | ; and , that the cells hold.
func findKeywordSeparator(batches []table.Batch, name string) (string, error) {
	var found string
	var spaced error
	for _, b := range batches {
		column := b.Column(name)
		cells, err := keywordCells(column)
		if err != nil {
			return "", err
		}
		for row, cell := range cells {
			if isKeywordList(cell) {
				continue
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

// isKeywordList accepts a JSON array, and a list as pandas writes it to CSV.
func isKeywordList(cell string) bool {
	return isJSONArray(cell) || strings.HasSuffix(cell, "]") && (strings.HasPrefix(cell, "['") || strings.HasPrefix(cell, `["`))
}

var pythonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`) })

var pythonEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)

func splitKeywords(cell, separator string) []string {
	var words []string
	switch {
	case isJSONArray(cell):
		words = batch.Map(slices.DeleteFunc(table.JSONItems(cell), func(raw string) bool { return raw == "null" }), table.JSONText)
	case isKeywordList(cell):
		words = batch.Map(pythonString().FindAllString(cell, -1), func(quoted string) string { return pythonEscapes.Replace(quoted[1 : len(quoted)-1]) })
	case separator == " ":
		words = strings.Fields(cell)
	default:
		words = strings.Split(cell, separator)
	}
	return slices.DeleteFunc(batch.Map(words, strings.TrimSpace), func(word string) bool { return word == "" })
}
