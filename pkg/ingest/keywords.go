package ingest

import (
	"cmp"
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
