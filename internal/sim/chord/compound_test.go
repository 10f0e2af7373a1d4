package chord_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/sim/chord"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// drawKeywords gives up to so many of the commoner words of randomDocuments, and phrases of two.
func drawKeywords(rng *rand.Rand, most int) keywords.Set {
	word := func() string { return fmt.Sprint("w", rng.IntN(1+rng.IntN(30))) }
	words := make([]string, rng.IntN(most+1))
	for i := range words {
		words[i] = word()
		if rng.IntN(4) == 0 {
			words[i] += "-" + word()
		}
	}
	return keywords.NewSet(words)
}

// mixedDocuments have tags that are phrases, and every other has free text too.
func mixedDocuments(rng *rand.Rand, count int) []document {
	documents := randomDocuments(rng, count)
	for i, d := range documents {
		if tags := drawKeywords(rng, 4); i%2 == 0 {
			documents[i].Keywords = tags.WithText(strings.Join(d.Keywords, ", "))
		} else {
			documents[i].Keywords = keywords.Union(tags, d.Keywords)
		}
	}
	return documents
}

func compoundQuery(rng *rand.Rand, documents []document) freecore.Query {
	query := randomQuery(rng, documents)
	query.Keywords, query.Any = nil, nil
	for len(query.Keywords)+len(query.Any) == 0 {
		query.Keywords, query.Any = drawKeywords(rng, 2), drawKeywords(rng, 4)
	}
	query.Not = drawKeywords(rng, 2)
	query.Criteria = query.ForText()
	return query
}

// Filters of 64 bits are nearly full, and keywords share them. The largest set has lists too long to relay to.
func TestEverySchemeAnswersCompoundQueriesOrRefusesThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, size := range []int{50, 1500, 12_000} {
		documents := mixedDocuments(rng, size)
		for _, shape := range []freecore.Shape{freecore.DefaultShape, {BloomBits: 64, ChunkBits: 8, Hashes: 1}} {
			all := schemes(shape)
			if size > 10_000 {
				all = all[:1]
			}
			for _, scheme := range all {
				network := publish(t, chord.Config{Scheme: scheme, Nodes: 1 + rng.IntN(80), Replicas: 1, Seed: rng.Uint64()}, documents)
				_, answers := scheme.(freecore.CompoundScheme)
				for i := range 40 {
					if query := compoundQuery(rng, documents); answers || !query.IsCompound() {
						checkAgainstScan(t, network, documents, query, i)
					} else if _, _, err := network.Search(network.lists, query, 1, i); !errors.Is(err, freecore.ErrCompound) {
						t.Errorf("%T, %+v: got %v", scheme, query, err)
					}
				}
			}
		}
	}
}

func TestWithoutATotalACompoundQueryAsksFewHolders(t *testing.T) {
	documents := mixedDocuments(rand.New(rand.NewPCG(17, 18)), 12_000)
	network := publish(t, fastConfig(200), documents)
	for _, criteria := range []freecore.Criteria{
		{Keywords: keywords.Set{"w0"}, Not: keywords.Set{"w9"}},
		{Any: keywords.Set{"w0", "w1"}},
		{Keywords: keywords.Set{"w0-w1"}},
	} {
		query := freecore.Query{Criteria: criteria.ForText(), Top: 10}
		checkAgainstScan(t, network, documents, query, 0)
		_, pruned, prunedErr := network.Search(network.lists, query, 1, 0)
		query.Count = true
		_, whole, wholeErr := network.Search(network.lists, query, 1, 0)
		if err := errors.Join(prunedErr, wholeErr); err != nil || 2*pruned.Messages > whole.Messages {
			t.Errorf("%+v: %d messages, and %d with the total; %v", criteria, pruned.Messages, whole.Messages, err)
		}
	}
}

func TestWithNodesDownACompoundAnswerIsWholeOrSaysThatItIsNot(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	documents := mixedDocuments(rng, 2000)
	network := publish(t, chord.Config{Scheme: freecore.Fast{Shape: freecore.DefaultShape}, Nodes: 60, Replicas: 2, Seed: 1}, documents)
	seen := map[bool]int{}
	for i := range 200 {
		query := compoundQuery(rng, documents)
		query.Top = 0
		answer, _, err := network.Crashed(rng.Float64()*0.5, rng.Uint64()).Search(network.lists, query, 1, i)
		want := scan(documents, query)
		isWrong := func(m freecore.Match) bool { return !slices.Contains(want, m) }
		if err != nil || answer.IsCounted != answer.Complete || answer.Complete && answer.Total != len(want) || slices.ContainsFunc(answer.Matches, isWrong) {
			t.Fatalf("%+v: got %+v, %v; want %v", query, answer, err, want)
		}
		seen[answer.Complete]++
	}
	if len(seen) < 2 {
		t.Errorf("answers by completeness: %v", seen)
	}
}

// Each signature is its document's number, so the last that fits is the most alike.
func TestCompoundKeywordsRestrictLikeness(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 14))
	signature := func(x int) *freecore.Signature {
		return &freecore.Signature{Space: "line", Cells: []uint32{0}, Vector: vec.Matrix{Dim: 1, Floats: []float32{float32(x)}}}
	}
	documents := mixedDocuments(rng, 1000)
	for i := range documents {
		documents[i].Signature = signature(i)
	}
	network := publish(t, fastConfig(30), documents)
	for i := range 100 {
		query := freecore.Query{Criteria: compoundQuery(rng, documents).Criteria, Top: 5}
		query.Conditions = freecore.Conditions{}
		var want []freecore.Match
		for _, d := range slices.Backward(documents) {
			if scoreOf(d.Keywords, query) > 0 {
				want = append(want, freecore.Match{Stamp: d.Stamp, ID: d.ID, Score: float64(d.Stamp)})
			}
		}
		query.Like = &freecore.Like{Signature: *signature(1), Metric: search.Dot}
		answer, _, err := network.Search(network.lists, query, 1, i)
		if err != nil || !slices.Equal(answer.Matches, freecore.Best(want, 5)) || !answer.IsCounted || answer.Total != len(want) {
			t.Errorf("%+v: got %+v, %v; want the best of %d", query, answer, err, len(want))
		}
	}
}
