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

// Tags folds the keywords of each row, once.
func (c *Collection) Tags() ([]keywords.Set, error) {
	c.tagsOnce.Do(func() {
		c.tags = make([]keywords.Set, len(c.IDs))
		if c.Rows.Has(table.Keywords) {
			c.tags, c.tagsErr = ReadKeywords(c.Rows)
		}
	})
	return c.tags, c.tagsErr
}

// Lacking returns what says of a row whether it lacks any of some words.
func (c *Collection) Lacking(words keywords.Set) (func(row int) bool, error) {
	if len(words) == 0 {
		return func(int) bool { return false }, nil
	}
	tags, err := c.Tags()
	return func(row int) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(tags[row], word) })
	}, err
}
