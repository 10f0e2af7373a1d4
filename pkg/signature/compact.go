package signature

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// Compact is ASMK for descriptors that have places. For each word in use it keeps the place of the largest feature, and the
// signs of the sum of the unit residuals, after a fixed rotation. That spreads what a residual says evenly over the bits.
// Inverse document frequency adds nothing to it, so it takes a plain codebook.
type Compact struct {
	// Query keeps a byte a coordinate instead of a bit, and adds search.Probes.
	Query bool
}

// KindCompact is the kind of Compact, which learns nothing.
var KindCompact = Kind{Name: KindASMK.Name}

// MaxCompactWords bounds the codebook of compact signatures, whose words are stored in two bytes.
const MaxCompactWords = math.MaxUint16 + 1

// probeWords is how many of its nearest words a query's descriptor is sought under.
const probeWords = 5

// Kind implements Options.
func (Compact) Kind() Kind { return KindCompact }

// Settings implements Options. Queries and stored signatures are comparable.
func (Compact) Settings() map[string]any { return map[string]any{"compact": true} }

// Format is that of its signatures.
func (e Compact) Format() search.SparseFormat {
	if e.Query {
		return search.CompactQuery
	}
	return search.CompactStored
}

// Encode returns the signature of a bag of dimension search.CompactDim, with a valid place for each descriptor.
func (e Compact) Encode(bag vec.Matrix, places []search.Place, c *Codebook) search.Sparse {
	var s search.Sparse
	var spots []search.Spot
	spots, s.Unit = search.ToSpots(places)
	var nearest []int32
	if e.Query {
		near := c.nearWords(bag)
		for _, words := range near {
			nearest = append(nearest, int32(words[0].Row))
		}
		s.Probes = probesOf(bag, spots, near, c)
	} else {
		nearest = c.assign(bag)
	}

	largest := largestByWord(nearest, places)
	directions := vec.Matrix{Dim: search.CompactDim, Floats: make([]float32, 0, len(largest)*search.CompactDim)}
	for word, residuals := range c.cellsBy(nearest, bag, true) {
		if sum := sumRows(residuals).Floats; linalg.Normalise(sum) > 0 {
			s.Words = append(s.Words, uint32(word))
			s.Spots = append(s.Spots, spots[largest[int32(word)]])
			directions.Floats = append(directions.Floats, sum...)
		}
	}
	s.Weight = search.CompactWeight(len(s.Words), float64(len(s.Words))*linalg.Length(meanRow(directions)))
	s.Directions = make([]uint8, len(s.Words)*e.Format().Width)
	if turned := linalg.Dots(directions, rotation()).Floats; e.Query {
		search.ToBytes(s.Directions, turned)
	} else {
		search.ToSigns(s.Directions, turned)
	}
	return s
}

// largestByWord gives the row of each word's largest feature, which is the likeliest to be found again.
func largestByWord(nearest []int32, places []search.Place) map[int32]int {
	largest := make(map[int32]int, len(nearest))
	for row, word := range nearest {
		if other, isUsed := largest[word]; !isUsed || places[row].Scale > places[other].Scale {
			largest[word] = row
		}
	}
	return largest
}

// nearWords gives each descriptor's probeWords nearest words. Bytes meet rounded words, which is four times as fast.
func (c *Codebook) nearWords(bag vec.Matrix) [][]search.Match {
	words := c.words
	if bag.IsBytes() {
		words = c.roundedWords()
	}
	scanner := search.NewScanner(bag, search.Options{Metric: search.L2, Top: probeWords})
	scanner.Add(words)
	return scanner.Matches()
}

func probesOf(bag vec.Matrix, spots []search.Spot, near [][]search.Match, c *Codebook) (p search.Probes) {
	members := make([]uint64, 0, probeWords*len(near))
	for row, words := range near {
		for _, n := range words {
			members = append(members, uint64(n.Row)<<32|uint64(row))
		}
	}
	slices.Sort(members)
	residuals := linalg.Zeros(len(members), search.CompactDim)
	for i, member := range members {
		word, row := int(member>>32), int(uint32(member))
		c.addResidual(residuals.Row(i), bag, row, word)
		p.Words = append(p.Words, uint32(word))
		p.Spots = append(p.Spots, spots[row])
	}
	p.Signs = make([]uint8, len(members)*search.CompactStored.Width)
	search.ToSigns(p.Signs, linalg.Dots(residuals, rotation()).Floats)
	return p
}

// rotation is the same on every machine, to the bit: two Hadamard matrices, each with some columns negated.
var rotation = sync.OnceValue(func() vec.Matrix {
	const dim = search.CompactDim
	// Any irregular bits will do. These are of π, and may never change.
	flips := [2][dim / 64]uint64{{0x243f6a8885a308d3, 0x13198a2e03707344}, {0xa4093822299f31d0, 0x082efa98ec4e6c89}}
	hadamard := func(flips [dim / 64]uint64, scale float32) vec.Matrix {
		m := linalg.Zeros(dim, dim)
		for at := range m.Floats {
			row, column := at/dim, at%dim
			changes := bits.OnesCount(uint(row&column)) + int(flips[column/64]>>(column%64)&1)
			m.Floats[at] = scale * float32(1-2*(changes%2))
		}
		return m
	}
	return linalg.Product(hadamard(flips[1], 1.0/dim), hadamard(flips[0], 1))
})
