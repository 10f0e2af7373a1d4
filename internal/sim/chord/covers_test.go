package chord_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
)

// Phrases of few words have covers that share lists. Two of them are tags so common that a search looks
// for a shorter cover, while the lists of their words are short enough to be relayed, some to further pages.
func TestCoversThatShareListsLoseNoMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 16))
	words := []string{"active", "deep", "graph", "learning", "model", "networks"}
	commonTags := []string{"active learning", "graph networks"}
	word := func() string { return words[rng.IntN(1+rng.IntN(len(words)))] }
	phrase := func() string { return word() + " " + word() }
	drawUpTo := func(most int, draws ...func() string) keywords.Set {
		drawn := make([]string, rng.IntN(most+1))
		for i := range drawn {
			drawn[i] = draws[rng.IntN(len(draws))]()
		}
		return keywords.NewSet(drawn)
	}
	commonTag := func() string { return commonTags[rng.IntN(len(commonTags))] }

	documents := make([]document, 12_000)
	for i := range documents {
		description := keywords.Set{commonTag()}
		if rng.IntN(10) == 0 {
			description = keywords.Union(description, drawUpTo(2, phrase)).WithText(strings.Join(drawUpTo(6, word), " "))
		}
		documents[i] = document{Stamp: freecore.Stamp(i), ID: fmt.Sprint("d", i), Keywords: description}
	}
	network := publish(t, fastConfig(50), documents)
	for i := 0; i < 200 && !t.Failed(); i++ {
		criteria := freecore.Criteria{
			Keywords: keywords.Union(keywords.Set{commonTag()}, drawUpTo(2, word, phrase, phrase)),
			Any:      drawUpTo(3, word, phrase, commonTag),
			Not:      drawUpTo(1, word, phrase),
		}
		checkAgainstScan(t, network, documents, freecore.Query{Criteria: criteria.ForText(), Top: 5, Count: i%4 > 0}, i)
	}
}
