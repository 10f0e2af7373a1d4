// Package descriptions makes up documents with keywords, and draws queries from any documents.
package descriptions

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"gossipdex/internal/random"
	"gossipdex/pkg/table"
)

// Paper is the set of FreeCore's section 4: 240 descriptions of 14 to 20 keywords out of 800, any
// two of which are disjoint or nested. That takes 40 families of 20 keywords; each gives its whole
// and five of its shorter beginnings.
func Paper(seed uint64) table.Table {
	const families, members, shortest, longest = 40, 6, 14, 20
	rng := random.New(seed, "descriptions", 0)
	ranks := rng.Perm(families * longest)
	var all [][]string
	for family := range families {
		words := make([]string, longest)
		for i := range words {
			words[i] = word(uint64(ranks[family*longest+i]))
		}
		all = append(all, words)
		for _, extra := range rng.Perm(longest - shortest)[:members-1] {
			all = append(all, words[:shortest+extra])
		}
	}
	return table.Of(meta(table.KindDocuments, "descriptions", map[string]any{"descriptions": "paper", "descriptions_seed": seed}), rows("d", 0, all))
}

// Lengths bounds the keywords in a description or a query. Each length is as likely as another.
type Lengths struct{ Fewest, Most int }

// MaxKeywords bounds Lengths.
const MaxKeywords = 10_000

// Zipf describes a set of any size. The keyword of rank r, from 0, is drawn in proportion to
// (r + 10)^-Exponent: the offset flattens the top, as with real tags.
type Zipf struct {
	Documents int
	// Vocabulary is at least Most, or 0 for as many keywords as documents and at least MaxKeywords.
	Vocabulary int
	Exponent   float64 // above 1
	Lengths
	Seed uint64
}

// Table streams the set.
func (z Zipf) Table() table.Table {
	const offset, batchKeywords = 10, 1 << 18
	z.Vocabulary = cmp.Or(z.Vocabulary, min(max(z.Documents, MaxKeywords), MaxVocabulary))
	step := batchKeywords / max(z.Most, 1)
	t := table.Of(meta(table.KindDocuments, "descriptions", map[string]any{
		"descriptions": "zipf", "vocabulary": z.Vocabulary, "exponent": z.Exponent, "descriptions_seed": z.Seed,
	}), rows("d", 0, nil))
	t.Batches = func(yield func(table.Batch, error) bool) {
		rng := random.New(z.Seed, "descriptions", 0)
		ranks := rand.NewZipf(rng, z.Exponent, offset, uint64(z.Vocabulary-1))
		for first := 0; first < z.Documents; first += step {
			batch := make([][]string, min(step, z.Documents-first))
			for i := range batch {
				batch[i] = z.draw(ranks, z.Fewest+rng.IntN(z.Most-z.Fewest+1))
			}
			if !yield(rows("d", first, batch), nil) {
				return
			}
		}
	}
	return t
}

// draw gives distinct keywords. A repeat gives way to the next rank, as drawing again might never end.
func (z Zipf) draw(ranks *rand.Zipf, count int) []string {
	words := make([]string, count)
	taken := map[uint64]bool{}
	for i := range words {
		rank := ranks.Uint64()
		for taken[rank] {
			rank = (rank + 1) % uint64(z.Vocabulary)
		}
		words[i] = word(rank)
		taken[rank] = true
	}
	return words
}

// MaxVocabulary is below the number of distinct words.
const MaxVocabulary = 1_000_000_000

// word spells a rank in seven letters, so that neither its length nor its order tells how common it is.
func word(rank uint64) string {
	const words, coprime = 26 * 26 * 26 * 26 * 26 * 26 * 26, 4_963_931_683
	var letters [7]byte
	n := (rank + 1) * coprime % words
	for i := range letters {
		letters[i] = 'a' + byte(n%26)
		n /= 26
	}
	return string(letters[:])
}

func meta(kind table.Kind, command string, settings map[string]any) table.Meta {
	return table.Meta{Kind: kind, IDColumn: table.ID}.After(table.Stage{Command: "dataset synth " + command, Settings: settings})
}

func rows(idPrefix string, first int, words [][]string) table.Batch {
	ids := make([]string, len(words))
	for i := range ids {
		ids[i] = fmt.Sprint(idPrefix, first+i)
	}
	return table.NewBatch(table.NewStrings(table.ID, ids), table.NewStringLists(table.Keywords, words))
}
