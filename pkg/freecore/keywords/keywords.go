// Package keywords says when two keywords are the same: whatever their letter case, their Unicode
// form or the space around them. Accents count. It also splits free text into keywords.
package keywords

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"gossipdex/pkg/wire"

	"gossipdex/internal/batch"
)

// Set is a description or a query: folded keywords, sorted, none blank or repeated.
type Set []string

// NewSet folds words as people wrote them.
func NewSet(words []string) Set {
	set := make(Set, 0, len(words))
	for _, word := range words {
		if folded := strings.TrimSpace(fold(word)); folded != "" {
			set = append(set, folded)
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// Union joins keywords that are folded already.
func Union(sets ...Set) Set { return batch.SortedSet(sets...) }

// Has reports whether a folded keyword is in the set.
func (s Set) Has(keyword string) bool {
	_, found := slices.BinarySearch(s, keyword)
	return found
}

// fold follows Unicode's compatibility caseless match (definition D146), which folds twice
// because decomposing can bring out new capitals.
func fold(word string) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		folder := cases.Fold()
		word = norm.NFKD.String(folder.String(norm.NFD.String(word)))
		word = norm.NFKC.String(folder.String(word))
	}
	// This is all that ASCII needs. It also joins Cherokee's two cases, which cases.Fold swaps.
	return strings.ToLower(word)
}

// LongestFirst orders the keywords so that rare ones tend to come first, which is the best guess
// of a peer that knows nothing of their frequencies.
func (s Set) LongestFirst() []string {
	words := slices.Clone(s)
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return words
}

// Encode writes the count and then each keyword.
func (s Set) Encode(e *wire.Encoder) {
	e.Strings(s)
}

// Decode is the inverse of Set.Encode.
func Decode(d *wire.Decoder) Set {
	last := ""
	return wire.DecodeList(d, d.Len(), 2, func(d *wire.Decoder) string {
		word := string(d.Bytes())
		d.Require(word > last, "the keywords are out of order")
		last = word
		return word
	})
}
