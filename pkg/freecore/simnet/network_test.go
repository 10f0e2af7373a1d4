package simnet_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/freecore/simnet"
)

type document struct {
	ID       string
	Keywords keywords.Set
}

func publish(tb testing.TB, config simnet.Config, documents []document) *simnet.Network {
	tb.Helper()
	network, err := simnet.New(config)
	if err != nil {
		tb.Fatal(err)
	}
	for _, d := range documents {
		if _, err := network.Publish(d.ID, d.Keywords); err != nil {
			tb.Fatal(err)
		}
	}
	return network
}

// scan answers a query with neither filters nor peers.
func scan(documents []document, query freecore.Query) (matches []freecore.Match) {
	for i, d := range documents {
		lacks := func(word string) bool { return !slices.Contains(d.Keywords, word) }
		if slices.ContainsFunc(query.Keywords, lacks) || query.Exact && !slices.Equal(d.Keywords, query.Keywords) {
			continue
		}
		score := float64(len(query.Keywords)) / float64(len(d.Keywords))
		if score >= query.MinScore && !slices.Contains(query.Exclude, d.ID) {
			matches = append(matches, freecore.Match{Stamp: freecore.Stamp(i), ID: d.ID, Score: score})
		}
	}
	slices.SortStableFunc(matches, func(a, b freecore.Match) int { return cmp.Compare(b.Score, a.Score) })
	if query.Top > 0 {
		matches = matches[:min(query.Top, len(matches))]
	}
	return matches
}

func checkAgainstScan(t *testing.T, network *simnet.Network, documents []document, query freecore.Query, number int) freecore.Answer {
	t.Helper()
	answer, _, err := network.Search(query, 1, number)
	matches := scan(documents, query)
	if err != nil || !answer.Complete || !slices.Equal(answer.Matches, matches) {
		t.Errorf("%+v: got %+v, %v; want %v", query, answer, err, matches)
	}
	return answer
}

// randomDocuments favours a few words, so that descriptions overlap, nest and repeat. Some are empty.
func randomDocuments(rng *rand.Rand, count int) []document {
	zipf := rand.NewZipf(rng, 1.2, 2, 300)
	documents := make([]document, count)
	for i := range documents {
		words := make([]string, rng.IntN(1+rng.IntN(25)))
		for j := range words {
			words[j] = fmt.Sprint("w", zipf.Uint64())
		}
		documents[i] = document{fmt.Sprint("d", i), keywords.NewSet(words)}
	}
	return documents
}

// drawQuery takes fewest to most keywords from a document that has enough.
func drawQuery(rng *rand.Rand, documents []document, fewest, most int) freecore.Query {
	count := fewest + rng.IntN(most-fewest+1)
	for {
		if words := slices.Clone(documents[rng.IntN(len(documents))].Keywords); len(words) >= count {
			rng.Shuffle(len(words), reflect.Swapper(words))
			return freecore.Query{Criteria: freecore.Criteria{Keywords: keywords.NewSet(words[:count])}}
		}
	}
}

func randomQuery(rng *rand.Rand, documents []document) freecore.Query {
	query := drawQuery(rng, documents, 1, 6)
	if rng.IntN(5) == 0 {
		query.Keywords = keywords.NewSet(append(query.Keywords, fmt.Sprint("w", rng.IntN(600))))
	}
	query.Exact = rng.IntN(4) == 0
	query.MinScore = []float64{0, 0, 0.25, 1}[rng.IntN(4)]
	query.Top = []int{0, 0, 1, 10}[rng.IntN(4)]
	query.Exclude = []string{documents[rng.IntN(len(documents))].ID}
	return query
}

// bloomMatches counts the documents whose filters fit the query's.
func bloomMatches(shape freecore.Shape, documents []document, query freecore.Query) (count int) {
	for _, d := range documents {
		widened := query.Keywords
		if !query.Exact {
			widened = slices.Concat(query.Keywords, d.Keywords)
		}
		if shape.Filter(widened) == shape.Filter(d.Keywords) {
			count++
		}
	}
	return count
}

func TestEveryShapeAndSizeEqualsAScan(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, bloomBits := range []int{64, 128, 256} {
		for _, chunkBits := range []int{4, 8, 16, 32, 64} {
			for _, nodes := range []int{1, 2, 17, 400} {
				shape := freecore.Shape{BloomBits: bloomBits, ChunkBits: chunkBits, Hashes: 1 + rng.IntN(8)}
				config := simnet.Config{Nodes: nodes, Shape: shape, Seed: rng.Uint64()}
				documents := randomDocuments(rng, 50+rng.IntN(250))
				t.Run(fmt.Sprint(shape, nodes), func(t *testing.T) {
					network := publish(t, config, documents)
					for i := range 30 {
						query := randomQuery(rng, documents)
						answer := checkAgainstScan(t, network, documents, query, i)
						if want := bloomMatches(shape, documents, query); answer.BloomMatches != want {
							t.Errorf("%+v: %d Bloom matches, want %d", query, answer.BloomMatches, want)
						}
					}
				})
			}
		}
	}
}

func defaultConfig(nodes int) simnet.Config {
	return simnet.Config{Nodes: nodes, Shape: freecore.DefaultShape, Seed: 1}
}

func queryFor(words ...string) freecore.Query {
	return freecore.Query{Criteria: freecore.Criteria{Keywords: keywords.NewSet(words)}}
}

func TestAnEmptyNetworkFindsNothing(t *testing.T) {
	checkAgainstScan(t, publish(t, defaultConfig(20), nil), nil, queryFor("bloom"), 0)
}

func TestOneNodeSendsNothing(t *testing.T) {
	network := publish(t, defaultConfig(1), []document{{"a", keywords.Set{"bloom"}}})
	if _, cost, err := network.Search(queryFor("bloom"), 1, 0); err != nil || cost != (overlay.Cost{}) {
		t.Errorf("cost %+v, %v", cost, err)
	}
}

func TestRefusals(t *testing.T) {
	network := publish(t, defaultConfig(3), []document{{"a", nil}})
	if _, err := network.Publish("a", keywords.Set{"bloom"}); err == nil {
		t.Error("a second document with one id was published")
	}
	if _, _, err := network.Search(queryFor(" "), 1, 0); !errors.Is(err, freecore.ErrEmptyQuery) {
		t.Errorf("an empty query gave %v", err)
	}
	for _, config := range []simnet.Config{defaultConfig(0), {Nodes: 1}} {
		if _, err := simnet.New(config); err == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
}
