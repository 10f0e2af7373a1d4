package ingest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"gossipdex/pkg/table"
)

// keywordSeparators are the ways to write several keywords in one cell. The last is the fallback.
const keywordSeparators = "|;, "

// keywordStyle counts the cells of a column that hold each of keywordSeparators.
type keywordStyle [len(keywordSeparators)]int

func (s *keywordStyle) observe(cells []string, json bool) {
	for _, cell := range cells {
		if text, isList := keywordText(cell, json); !isList {
			for i := range s {
				s[i] += min(1, strings.Count(text, keywordSeparators[i:i+1]))
			}
		}
	}
}

func (s *keywordStyle) merge(other *keywordStyle) {
	for i := range s {
		s[i] += other[i]
	}
}

// cut splits at the commonest mark, unless that is so rare beside spaces that it must belong to
// the keywords themselves.
func (s *keywordStyle) cut(text string) []string {
	marks := s[:len(s)-1]
	spaces := s[len(s)-1]
	best := slices.Index(marks, slices.Max(marks))
	if marks[best] == 0 || 10*marks[best] < spaces {
		return strings.Fields(text)
	}
	return strings.Split(text, keywordSeparators[best:best+1])
}

func keywordText(cell string, json bool) (text string, isList bool) {
	switch {
	case json && strings.HasPrefix(cell, "["):
		return cell, true
	case json:
		cell = strings.TrimSpace(jsonText(cell))
	default:
		cell = table.RestoreCSVText(strings.TrimSpace(cell))
	}
	return cell, strings.HasSuffix(cell, "]") && (strings.HasPrefix(cell, "['") || strings.HasPrefix(cell, `["`) || isJSON(cell))
}

// pythonString matches an item of a list as pandas writes it to CSV.
var pythonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`) })

var pythonEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)

func (s *keywordStyle) split(cells []string, json bool) [][]string {
	lists := make([][]string, len(cells))
	for row, cell := range cells {
		var words []string
		switch text, isList := keywordText(cell, json); {
		case !isList:
			words = s.cut(text)
		case json && cell[0] == '[' || isJSON(text):
			words = slices.DeleteFunc(appendItems(nil, text), func(raw string) bool { return raw == "null" })
			for i, raw := range words {
				words[i] = jsonText(raw)
			}
		default:
			for _, quoted := range pythonString().FindAllString(text, -1) {
				words = append(words, pythonEscapes.Replace(quoted[1:len(quoted)-1]))
			}
		}
		for _, word := range words {
			word = strings.TrimSpace(word)
			if word != "" {
				lists[row] = append(lists[row], word)
			}
		}
	}
	return lists
}

// KeywordLists reads a column of lists of keywords, or of text that holds several in a cell.
func KeywordLists(c table.Column) ([][]string, error) {
	if !c.IsText() {
		return c.StringLists()
	}
	cells, err := c.Strings()
	var style keywordStyle
	style.observe(cells, false)
	return style.split(cells, false), err
}
