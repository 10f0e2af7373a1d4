package extract

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Tags are the keywords that a table gives to images.
type Tags struct {
	name string // of the table
	byID map[string]*tagged
}

type tagged struct {
	keywords []string
	used     atomic.Bool
}

// tagKey lets a name as Windows or macOS writes it meet the same name as typed.
func tagKey(id string) string {
	return norm.NFC.String(strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(id), `\`, "/"), "./"))
}

// ReadTags reads a table with an id and a list of keywords in each row. Rows with one id add up.
func ReadTags(t table.Table) (*Tags, error) {
	firstOf := func(names ...string) string {
		return cmp.Or(slices.DeleteFunc(names, func(name string) bool { return !t.Schema.Has(name) })...)
	}
	t.Meta.IDColumn = firstOf(table.ID, "path", "file", "filename", "image", t.Meta.IDColumn)
	if len(t.Meta.TextColumns) > 0 {
		return nil, t.Errorf("tags are whole keywords, so --text-column is not for them")
	}
	if !t.Schema.Has(table.Keywords) || t.Meta.IDColumn == "" {
		return nil, t.WrongKind("tags", `it lacks the column "id", or "keywords" (--keywords-column names another)`)
	}
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	ids, idErr := ingest.IDs(t, all)
	lists, err := all.Column(table.Keywords).StringLists()
	if err := cmp.Or(idErr, err); err != nil {
		return nil, err
	}
	tags := &Tags{name: t.Name, byID: map[string]*tagged{}}
	for row, id := range ids {
		key := tagKey(id)
		if tags.byID[key] == nil {
			tags.byID[key] = &tagged{}
		}
		tags.byID[key].keywords = append(tags.byID[key].keywords, lists[row]...)
	}
	return tags, nil
}

// of gives an image's keywords, if t is not nil. The table may leave out the prefix of the ids.
// Goroutines may call it at once.
func (t *Tags) of(id, idPrefix string) []string {
	if t == nil {
		return nil
	}
	found := cmp.Or(t.byID[tagKey(id)], t.byID[tagKey(strings.TrimPrefix(id, idPrefix))])
	if found == nil {
		return nil
	}
	found.used.Store(true)
	return found.keywords
}

// unused lists the ids that no image has had so far.
func (t *Tags) unused() []string {
	ids := slices.Sorted(maps.Keys(t.byID))
	return slices.DeleteFunc(ids, func(id string) bool { return t.byID[id].used.Load() })
}
