package descriptions

import (
	"math/rand/v2"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// mixer adds to queries keywords of which a match has one, and keywords of which it has none.
type mixer struct {
	rng *rand.Rand
	// uses has each keyword as often as descriptions do, and having the descriptions of each.
	uses   []string
	having map[string][]keywords.Set
}

func newMixer(descriptions []keywords.Set, seed uint64) mixer {
	m := mixer{rng: random.New(seed, "mixed queries", 0), having: map[string][]keywords.Set{}}
	for _, description := range descriptions {
		m.uses = append(m.uses, description...)
		for _, word := range description {
			m.having[word] = append(m.having[word], description)
		}
	}
	return m
}

// mix gives the columns any and not. If a query gets choices, one is taken from its required
// keywords, which may leave it none of those.
func (m mixer) mix(queries [][]string, sources []keywords.Set, w Workload) []table.Column {
	either, none := make([][]string, len(queries)), make([][]string, len(queries))
	for i, query := range queries {
		if count := m.rng.IntN(w.Any + 1); count > 0 {
			queries[i] = query[:len(query)-1]
			either[i] = keywords.Union(query[len(query)-1:], m.draw(m.uses, count-1))
		}
		// What another document with the first keyword has is likely to leave some match out.
		others := m.having[query[0]]
		neighbour := slices.DeleteFunc(slices.Clone(others[m.rng.IntN(len(others))]), sources[i].Has)
		none[i] = keywords.Union(m.draw(neighbour, m.rng.IntN(w.Not+1)))
	}
	return []table.Column{table.NewStringLists("any", either), table.NewStringLists("not", none)}
}

// draw takes so many of some words, with replacement.
func (m mixer) draw(words []string, count int) (drawn []string) {
	for len(drawn) < count && len(words) > 0 {
		drawn = append(drawn, words[m.rng.IntN(len(words))])
	}
	return drawn
}
