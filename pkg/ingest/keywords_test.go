package ingest

import (
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/table"
)

func keywordsOf(cell, separator string) ([]string, error) {
	text := "id,keywords\n1,\"" + strings.ReplaceAll(cell, `"`, `""`) + "\"\n"
	documents, err := Read("in", strings.NewReader(text), Options{Keywords: true, KeywordSeparator: separator})
	if err != nil {
		return nil, err
	}
	all, err := documents.ReadAll()
	if err != nil {
		return nil, err
	}
	lists, err := all.Column(table.Keywords).StringLists()
	return slices.Concat(lists...), err
}

func TestListSpellings(t *testing.T) {
	for cell, want := range map[string][]string{
		`{'a', 'b, c'}`:                {"a", "b, c"},
		`('a',)`:                       {"a"},
		"['a' 'b c'\n 'é']":            {"a", "b c", "é"},
		`[np.str_('a'), np.str_("b")]`: {"a", "b"},
		`c("a", NA, "b")`:              {"a", "b"},
		`['a', 3, None, 'c']`:          {"a", "3", "c"},
		`['a\xa0b', 'it\'s "c"\d']`:    {"a\u00a0b", `it's "c"\d`},
		`set()`:                        nil,
		`(1999)`:                       {"(1999)"},
		`(a)|(b)`:                      {"(a)", "(b)"},
	} {
		if got, err := keywordsOf(cell, ""); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", cell, got, err)
		}
	}
}

func TestUnreadableListNamesTheFlag(t *testing.T) {
	for _, cell := range []string{`[a, b]`, `{a,b}`, `['a', f(1)]`, `['a' ... 'z']`, `{'a': 1}`} {
		if got, err := keywordsOf(cell, ""); err == nil || !strings.Contains(err.Error(), "looks like a list") {
			t.Errorf("%s: got %q, %v", cell, got, err)
		}
		if _, err := keywordsOf(cell, ","); err != nil {
			t.Errorf("%s with a separator: %v", cell, err)
		}
	}
}
