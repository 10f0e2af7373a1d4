package fcquery

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// The columns that a table of queries, and then its results, may have beside table.Keywords.
const (
	Any = "any"
	Not = "not"
)

// Words are a query's keywords as their user wrote them.
type Words struct{ All, Any, Not []string }

// MaxChoices bounds Any and Not together, as every message of a search carries them all.
const MaxChoices = 1024

var errOnlyNot = errors.New("--not only narrows a search: add a word to search for, or --any")

// CheckSize refuses too many words.
func (w Words) CheckSize() error {
	if choices := len(w.Any) + len(w.Not); choices > MaxChoices {
		return fmt.Errorf("the query has %d words for --any and --not, past the limit of %d", choices, MaxChoices)
	}
	return nil
}

// Check also refuses words that cannot lead a search.
func (w Words) Check() error {
	switch {
	case !areBlank(w.All) || !areBlank(w.Any):
		return w.CheckSize()
	case !areBlank(w.Not):
		return errOnlyNot
	}
	return freecore.ErrEmptyQuery
}

// IsBlank reports whether a word is no keyword at all.
func IsBlank(word string) bool { return strings.TrimSpace(word) == "" }

func areBlank(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !IsBlank(word) })
}

// Criteria folds the words, and splits them as free text is split. What other search tools take for
// operators can only match a tag, since as words it would find what was not meant.
func (w Words) Criteria() freecore.Criteria {
	c := w.folded().ForText()
	operators := keywords.NewSet(w.withOperators())
	maps.DeleteFunc(c.Phrases, func(keyword string, _ keywords.Set) bool { return operators.Has(keyword) })
	c.Punctuation = slices.DeleteFunc(c.Punctuation, operators.Has)
	// Once folded, a bare OR would match the word "or" of any title.
	c.TagsOnly = slices.ContainsFunc(w.All, isConnective)
	return c
}

// folded is all that a search of tags needs.
func (w Words) folded() freecore.Criteria {
	return freecore.Criteria{Keywords: keywords.NewSet(w.All), Any: keywords.NewSet(w.Any), Not: keywords.NewSet(w.Not)}
}

// String is the words as they are typed, without quotes.
func (w Words) String() string { return strings.Join(w.arguments(), " ") }

func (w Words) arguments() []string {
	all := slices.Clone(w.All)
	for _, word := range w.Any {
		all = append(all, "--"+Any, word)
	}
	for _, word := range w.Not {
		all = append(all, "--"+Not, word)
	}
	return all
}

// ReadWords reads the words of each row of queries or results. Each word of its free text is required,
// and none is an operator, as that text is data.
func ReadWords(rows table.Batch, textColumns []string) ([]Words, error) {
	read := func(name string, isThere bool) ([][]string, error) {
		if !isThere {
			return make([][]string, rows.Rows()), nil
		}
		return rows.Column(name).StringLists()
	}
	all, allErr := read(table.Keywords, collection.HasTags(rows, textColumns))
	either, anyErr := read(Any, rows.Has(Any))
	none, notErr := read(Not, rows.Has(Not))
	texts, textsErr := collection.ReadTexts(rows, textColumns)
	if err := cmp.Or(allErr, anyErr, notErr, textsErr); err != nil {
		return nil, err
	}
	for row, text := range texts {
		all[row] = slices.Concat(all[row], keywords.Split(text))
	}
	return batch.Map(batch.Range(rows.Rows()), func(row int) Words { return Words{all[row], either[row], none[row]} }), nil
}

// choiceColumns has Any and Not, each if some query or its table has it.
func choiceColumns(queries []Words, rows table.Batch) (columns []table.Column) {
	add := func(name string, of func(Words) []string) {
		if rows.Has(name) || slices.ContainsFunc(queries, func(w Words) bool { return len(of(w)) > 0 }) {
			columns = append(columns, table.NewStringLists(name, batch.Map(queries, of)))
		}
	}
	add(Any, func(w Words) []string { return w.Any })
	add(Not, func(w Words) []string { return w.Not })
	return columns
}
