package collection

import (
	"slices"
	"strings"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// HasTags reports whether rows have a column of keywords that is not free text.
func HasTags(rows table.Batch, textColumns []string) bool {
	return rows.Has(table.Keywords) && !slices.ContainsFunc(textColumns, func(name string) bool { return strings.EqualFold(name, table.Keywords) })
}

// IsDescribed reports whether rows have keywords, or free text to split into some.
func IsDescribed(rows table.Batch, textColumns []string) bool {
	return rows.Has(table.Keywords) || slices.ContainsFunc(textColumns, rows.Has)
}

// ReadDescriptions gives each row its folded keywords, and the words in those text columns that it has.
func ReadDescriptions(rows table.Batch, textColumns []string) ([]keywords.Set, error) {
	descriptions := make([]keywords.Set, rows.Rows())
	if HasTags(rows, textColumns) {
		lists, err := rows.Column(table.Keywords).StringLists()
		if err != nil {
			return nil, err
		}
		descriptions = batch.Map(lists, keywords.NewSet)
	}
	texts, err := ReadTexts(rows, textColumns)
	parallel.For(len(texts), func(_, row int) { descriptions[row] = descriptions[row].WithText(texts[row]) })
	return descriptions, err
}

// ReadTexts joins each row's cells in some columns of text or of lists of text. It gives nil if rows have none of those.
func ReadTexts(rows table.Batch, columns []string) (texts []string, _ error) {
	for _, name := range columns {
		if !rows.Has(name) {
			continue
		}
		cells, err := readText(rows.Column(name))
		if err != nil {
			return nil, err
		}
		for row, earlier := range texts {
			cells[row] = earlier + "\n" + cells[row]
		}
		texts = cells
	}
	return texts, nil
}

func readText(c table.Column) ([]string, error) {
	if _, _, notLists := c.Items(); notLists == nil {
		lists, err := c.StringLists()
		return batch.Map(lists, func(items []string) string { return strings.Join(items, "\n") }), err
	}
	cells, err := c.Strings()
	if c.IsJSON() {
		cells = batch.Map(cells, table.JSONText)
	}
	return cells, err
}

// RequireTags returns an error if there are words, and no keywords for them to match.
func (c *Collection) RequireTags(words freecore.Criteria) error {
	if words.HasKeywords() && !IsDescribed(c.Rows, c.Table.Meta.TextColumns) {
		return c.Table.Errorf("it has no %s for words to match (extract --tags attaches those)", table.Keywords)
	}
	return nil
}

// Tags reads the description of each row, once.
func (c *Collection) Tags() ([]keywords.Set, error) {
	c.tagsOnce.Do(func() { c.tags, c.tagsErr = ReadDescriptions(c.Rows, c.Table.Meta.TextColumns) })
	return c.tags, c.tagsErr
}

// Lacking returns what says of a row whether its keywords fail to fit some words.
func (c *Collection) Lacking(words freecore.Criteria) (func(row int) bool, error) {
	if !words.HasKeywords() {
		return func(int) bool { return false }, nil
	}
	tags, err := c.Tags()
	return func(row int) bool { return !words.Admits(tags[row]) }, err
}
