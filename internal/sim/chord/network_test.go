package chord_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gossipdex/internal/baseline/indexing"
	"gossipdex/internal/sim/chord"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
)

type document = freecore.Publication

// published is a network with what its nodes hold.
type published struct {
	*chord.Network
	store chord.Storage
	lists freecore.Snapshot
}

func publish(tb testing.TB, config chord.Config, documents []document) *published {
	tb.Helper()
	network, err := chord.New(config)
	if err != nil {
		tb.Fatal(err)
	}
	p := &published{Network: network}
	p.change(tb, freecore.Add, documents...)
	return p
}

func (p *published) change(tb testing.TB, op freecore.Op, documents ...document) {
	tb.Helper()
	if _, err := p.Publish(&p.store, documents, op, func(int) {}); err != nil {
		tb.Fatal(err)
	}
	p.lists = p.store.Snapshot()
}

func schemes(shape freecore.Shape) []freecore.Scheme {
	return []freecore.Scheme{
		freecore.Fast{Shape: shape}, freecore.Paper{Shape: shape}, indexing.Proof{Shape: shape},
		indexing.Inverted{}, indexing.Parallel{}, indexing.Reynolds{}, indexing.Hypercube{},
	}
}

// namedIn gives the keywords of a description by which it has one of a query, or nil if it lacks it.
func namedIn(description keywords.Set, keyword string, query freecore.Query) (named []string) {
	if slices.Contains(description, keyword) {
		named = append(named, keyword)
	}
	lacks := func(word string) bool { return !slices.Contains(description, word) }
	if words := query.Phrases[keyword]; words != nil && !lacks(keywords.TextMark) && !slices.ContainsFunc(words, lacks) {
		named = append(named, words...)
	}
	return named
}

// scoreOf is 0 for a description that does not fit a query's keywords.
func scoreOf(description keywords.Set, query freecore.Query) float64 {
	has := func(keyword string) bool { return namedIn(description, keyword, query) != nil }
	lacks := func(keyword string) bool { return !has(keyword) }
	if slices.ContainsFunc(query.Keywords, lacks) || slices.ContainsFunc(query.Not, has) || len(query.Any) > 0 && !slices.ContainsFunc(query.Any, has) {
		return 0
	}
	named := map[string]bool{}
	for _, keyword := range slices.Concat(query.Keywords, query.Any) {
		for _, word := range namedIn(description, keyword, query) {
			named[word] = true
		}
	}
	return float64(len(named)) / float64(len(description.Unmarked()))
}

// scanAll answers a query with neither filters nor peers, whatever its Top.
func scanAll(documents []document, query freecore.Query) (matches []freecore.Match) {
	for _, d := range documents {
		score := scoreOf(d.Keywords, query)
		if score > 0 && score >= query.MinScore && (!query.Exact || score == 1) && !slices.Contains(query.Exclude, d.ID) {
			matches = append(matches, freecore.Match{Stamp: d.Stamp, ID: d.ID, Score: score})
		}
	}
	slices.SortStableFunc(matches, func(a, b freecore.Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches
}

func scan(documents []document, query freecore.Query) []freecore.Match {
	return freecore.Best(scanAll(documents, query), query.Top)
}

func checkAgainstScan(t *testing.T, network *published, documents []document, query freecore.Query, number int) freecore.Answer {
	t.Helper()
	answer, _, err := network.Search(network.lists, query, 1, number)
	all := scanAll(documents, query)
	if matches := freecore.Best(all, query.Top); err != nil || !answer.Complete || !slices.Equal(answer.Matches, matches) {
		t.Errorf("%+v: got %+v, %v; want %v", query, answer, err, matches)
	}
	if (query.Count || answer.IsCounted) && (!answer.IsCounted || answer.Total != len(all)) {
		t.Errorf("%+v: counted %d (%t), want %d", query, answer.Total, answer.IsCounted, len(all))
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
		documents[i] = document{Stamp: freecore.Stamp(i), ID: fmt.Sprint("d", i), Keywords: keywords.NewSet(words)}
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
	query.Count = rng.IntN(2) == 0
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

func TestThePaperEqualsAScanInEveryShape(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, bloomBits := range []int{64, 128, 256} {
		for _, chunkBits := range []int{4, 8, 16, 32, 64} {
			for _, nodes := range []int{1, 2, 17, 400} {
				shape := freecore.Shape{BloomBits: bloomBits, ChunkBits: chunkBits, Hashes: 1 + rng.IntN(8)}
				config := chord.Config{Scheme: freecore.Paper{Shape: shape}, Nodes: nodes, Replicas: 1, Seed: rng.Uint64()}
				documents := randomDocuments(rng, 50+rng.IntN(250))
				t.Run(fmt.Sprint(shape, nodes), func(t *testing.T) {
					network := publish(t, config, documents)
					for i := range 10 {
						query := randomQuery(rng, documents)
						answer := checkAgainstScan(t, network, documents, query, i)
						if want := bloomMatches(shape, documents, query); answer.Checked != want {
							t.Errorf("%+v: %d Bloom matches, want %d", query, answer.Checked, want)
						}
					}
				})
			}
		}
	}
}

// Some lists grow to several generations of pages, shrink and grow again.
func TestEverySchemeEqualsAScanThroughChanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	sizes := []int{40, 300, 300, 5000}
	if testing.Short() {
		sizes = sizes[:2]
	}
	for _, size := range sizes {
		shape := freecore.Shape{BloomBits: 64 << rng.IntN(3), ChunkBits: 4 << rng.IntN(5), Hashes: 1 + rng.IntN(6)}
		for _, scheme := range schemes(shape) {
			config := chord.Config{Scheme: scheme, Nodes: 1 + rng.IntN(80), Replicas: 1 + rng.IntN(3), Seed: rng.Uint64()}
			t.Run(fmt.Sprintf("%T %d", scheme, size), func(t *testing.T) {
				documents := randomDocuments(rng, size)
				network := publish(t, config, documents)
				for range 3 {
					for i := range 25 {
						checkAgainstScan(t, network, documents, randomQuery(rng, documents), i)
					}
					documents = churn(t, rng, network, documents)
				}
				network.change(t, freecore.Remove, documents...)
				if left := slices.DeleteFunc(network.lists, func(l freecore.List) bool { return l.Kind == freecore.Overflows || l.Kind == freecore.PageOwners }); len(left) > 0 {
					t.Errorf("%d lists outlive their documents", len(left))
				}
			})
		}
	}
}

// churn deletes a tenth of the documents, and gives a fifth new keywords.
func churn(t *testing.T, rng *rand.Rand, network *published, documents []document) (after []document) {
	t.Helper()
	var removed, added []document
	for i, other := range randomDocuments(rng, len(documents)) {
		d := documents[i]
		switch rng.IntN(10) {
		case 0:
			removed = append(removed, d)
			continue
		case 1, 2:
			removed, d.Keywords = append(removed, d), other.Keywords
			added = append(added, d)
		}
		after = append(after, d)
	}
	network.change(t, freecore.Remove, removed...)
	network.change(t, freecore.Add, added...)
	return after
}

func TestWithNodesDownAnAnswerIsWholeOrSaysThatItIsNot(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	documents := randomDocuments(rng, 1000)
	for _, scheme := range schemes(freecore.DefaultShape) {
		network := publish(t, chord.Config{Scheme: scheme, Nodes: 60, Replicas: 2, Seed: 1}, documents)
		seen := map[bool]int{}
		for i := range 100 {
			query := drawQuery(rng, documents, 1, 4)
			answer, _, err := network.Crashed(rng.Float64()*0.6, rng.Uint64()).Search(network.lists, query, 1, i)
			want := scan(documents, query)
			isWrong := func(m freecore.Match) bool { return !slices.Contains(want, m) }
			if err != nil || answer.Complete && !slices.Equal(answer.Matches, want) || slices.ContainsFunc(answer.Matches, isWrong) {
				t.Fatalf("%T, %v: got %+v, %v; want %v", scheme, query.Keywords, answer, err, want)
			}
			seen[answer.Complete]++
		}
		if len(seen) < 2 {
			t.Errorf("%T: answers by completeness: %v", scheme, seen)
		}
	}
}

func fastConfig(nodes int) chord.Config {
	return chord.Config{Scheme: freecore.Fast{Shape: freecore.DefaultShape}, Nodes: nodes, Replicas: 3, Seed: 1}
}

func queryFor(words ...string) freecore.Query {
	return freecore.Query{Criteria: freecore.Criteria{Keywords: keywords.NewSet(words)}}
}

func TestAFastSearchCostsTheSameForAnyNumberOfKeywords(t *testing.T) {
	words := []string{"the longest keyword"}
	for i := range 40 {
		words = append(words, fmt.Sprint(i))
	}
	network := publish(t, fastConfig(500), []document{{ID: "a", Keywords: keywords.NewSet(words)}})
	_, one, _ := network.Search(network.lists, queryFor(words[0]), 1, 0)
	if answer, all, err := network.Search(network.lists, queryFor(words...), 1, 0); err != nil || len(answer.Matches) != 1 || all.Messages != one.Messages {
		t.Errorf("%+v and %v at %+v, and one keyword at %+v", answer, err, all, one)
	}
}

func TestAnEmptyNetworkFindsNothing(t *testing.T) {
	checkAgainstScan(t, publish(t, fastConfig(20), nil), nil, queryFor("bloom"), 0)
}

func TestOneNodeSendsNothing(t *testing.T) {
	network := publish(t, fastConfig(1), []document{{ID: "a", Keywords: keywords.Set{"bloom"}}})
	if _, cost, err := network.Search(network.lists, queryFor("bloom"), 1, 0); err != nil || cost != (overlay.Cost{}) {
		t.Errorf("cost %+v, %v", cost, err)
	}
}

func TestRefusals(t *testing.T) {
	if _, _, err := publish(t, fastConfig(3), nil).Search(nil, queryFor(" "), 1, 0); !errors.Is(err, freecore.ErrEmptyQuery) {
		t.Errorf("an empty query gave %v", err)
	}
	for _, config := range []chord.Config{fastConfig(0), {Nodes: 1}} {
		if _, err := chord.New(config); err == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
}
