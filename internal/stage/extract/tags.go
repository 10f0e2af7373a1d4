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
	// Name is the table's.
	Name string
	// IDPrefix is that of the images, which the table may leave out.
	IDPrefix string
	byID     map[string]*tagged
}

type tagged struct {
	keywords []string
	used     atomic.Bool
}

// tagKey lets a name as Windows or macOS spells it meet the same name as typed.
func tagKey(id string) string {
	return norm.NFC.String(strings.TrimPrefix(strings.ReplaceAll(id, `\`, "/"), "./"))
}

// ReadTags reads a table with an id and keywords in each row. Rows with one id add up.
func ReadTags(t table.Table) (*Tags, error) {
	firstOf := func(names ...string) string {
		return cmp.Or(slices.DeleteFunc(names, func(name string) bool { return !t.Schema.Has(name) })...)
	}
	column := firstOf(table.Keywords, "tags", "keyword", "tag")
	if t.Meta.IDColumn = firstOf(table.ID, "path", "file", "filename", "image", t.Meta.IDColumn); column == "" || t.Meta.IDColumn == "" {
		return nil, t.WrongKind("tags", `it lacks the column "id" or "keywords"`)
	}
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	ids, idErr := ingest.IDs(t, all)
	lists, err := ingest.KeywordLists(all.Column(column))
	if err = cmp.Or(idErr, err); err != nil {
		return nil, err
	}
	tags := &Tags{Name: t.Name, byID: map[string]*tagged{}}
	for row, id := range ids {
		key := tagKey(id)
		if tags.byID[key] == nil {
			tags.byID[key] = &tagged{}
		}
		tags.byID[key].keywords = append(tags.byID[key].keywords, lists[row]...)
	}
	return tags, nil
}

// of gives an image's keywords, if t is not nil. Goroutines may call it at once.
func (t *Tags) of(id string) []string {
	if t == nil {
		return nil
	}
	found := cmp.Or(t.byID[tagKey(id)], t.byID[tagKey(strings.TrimPrefix(id, t.IDPrefix))])
	if found == nil {
		return nil
	}
	found.used.Store(true)
	return found.keywords
}

// Unused lists the ids that no image has had so far, and says whether those are all of them.
func (t *Tags) Unused() (ids []string, all bool) {
	ids = slices.DeleteFunc(slices.Sorted(maps.Keys(t.byID)), func(id string) bool { return t.byID[id].used.Load() })
	return ids, len(ids) > 0 && len(ids) == len(t.byID)
}
