package signature

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

func TestTheRotationIsOneAndNeverChanges(t *testing.T) {
	for at, product := range linalg.Dots(rotation(), rotation()).Floats {
		if isDiagonal := at%(search.CompactDim+1) == 0; isDiagonal && product != 1 || !isDiagonal && product != 0 {
			t.Fatalf("two rows have the product %g", product)
		}
	}
	// Stored signatures would silently stop matching new queries.
	steps := make([]uint8, len(rotation().Floats))
	search.ToBytes(steps, rotation().Floats)
	if sum := xxh3.Hash(steps); sum != 0xcfab1cf39735f435 {
		t.Errorf("its checksum is %#x", sum)
	}
}

func TestCompactFollowsItsDefinition(t *testing.T) {
	const dim = search.CompactDim
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(rows int) vec.Matrix {
		m := vec.Matrix{Dim: dim, Bytes: make([]uint8, rows*dim)}
		for i := range m.Bytes {
			m.Bytes[i] = uint8(rng.Uint32())
		}
		return m
	}
	words, bag := draw(30).Widened(), draw(50)
	codebook := NewCodebook(kmeans.EmptyCells(words), Statistics{})
	places := make([]search.Place, bag.Rows())
	for row := range places {
		places[row] = search.Place{X: 255 - float32(row), Scale: 1 + rng.Float32()}
	}
	sums := linalg.Zeros(words.Rows(), dim)
	largest := map[uint32]search.Place{}
	probed := map[uint32]int{}
	for row, place := range places {
		x := bag.Widened().Row(row)
		order := rng.Perm(words.Rows())
		slices.SortFunc(order, func(a, b int) int {
			return cmp.Compare(kernel.SquaredDistance(x, words.Row(a)), kernel.SquaredDistance(x, words.Row(b)))
		})
		for _, word := range order[:probeWords] {
			probed[uint32(word)]++
		}
		linalg.AddScaled(x, words.Row(order[0]), -1)
		linalg.AddScaled(sums.Row(order[0]), x, float32(1/linalg.Length(x)))
		if word := uint32(order[0]); place.Scale > largest[word].Scale {
			largest[word] = place
		}
	}
	turned := linalg.Dots(linalg.UnitRows(sums), rotation())

	stored, query := Compact{}.Encode(bag, places, codebook), Compact{Query: true}.Encode(bag, places, codebook)
	if len(stored.Words) != len(largest) || !slices.Equal(stored.Words, query.Words) || !slices.Equal(stored.Spots, query.Spots) {
		t.Fatalf("the words are %v and %v, want %d", stored.Words, query.Words, len(largest))
	}
	for i, word := range stored.Words {
		if float32(stored.Spots[i].X) != largest[word].X {
			t.Errorf("word %d is at %v, want %v", word, stored.Spots[i], largest[word])
		}
		for bit, want := range turned.Row(int(word)) {
			isSet := stored.Directions[i*dim/8+bit/8]>>(bit%8)&1 == 1
			if math.Abs(float64(want)) > 1e-6 && isSet != (want > 0) || math.Abs(float64(query.Directions[i*dim+bit])-128-127*float64(want)) > 0.51 {
				t.Fatalf("word %d, coordinate %d: it is not %g", word, bit, want)
			}
		}
	}
	for _, word := range query.Probes.Words {
		probed[word]--
	}
	for word, missing := range probed {
		if missing != 0 {
			t.Errorf("word %d lacks %d probes", word, missing)
		}
	}
	for _, e := range []Compact{{}, {Query: true}} {
		if blank := e.Encode(vec.Matrix{Dim: dim}, nil, codebook); len(blank.Words) > 0 || !e.Format().Fits(blank) {
			t.Errorf("an empty bag gives %+v", blank)
		}
	}
}
