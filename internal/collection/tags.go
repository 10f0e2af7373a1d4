package collection

import (
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// ReadKeywords folds the keywords of each row.
func ReadKeywords(rows table.Batch) ([]keywords.Set, error) {
	lists, err := rows.Column(table.Keywords).StringLists()
	return batch.Map(lists, keywords.NewSet), err
}

// RequireTags returns an error if there are words, and no keywords for them to match.
func (c *Collection) RequireTags(words keywords.Set) error {
	if len(words) > 0 && !c.Rows.Has(table.Keywords) {
		return c.Table.Errorf("it has no %s for words to match (extract --tags attaches those)", table.Keywords)
	}
	return nil
}

// Lacking returns what says of a row whether it lacks any of some words.
func (c *Collection) Lacking(words keywords.Set) (func(row int) bool, error) {
	if len(words) == 0 || !c.Rows.Has(table.Keywords) {
		return func(int) bool { return len(words) > 0 }, nil
	}
	c.tagsOnce.Do(func() { c.tags, c.tagsErr = ReadKeywords(c.Rows) })
	return func(row int) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(c.tags[row], word) })
	}, c.tagsErr
}
