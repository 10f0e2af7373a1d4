package kernel

import (
	"math"
	"math/bits"
	"slices"

	"gossipdex/pkg/vec"
)

// wordsPerSet is how many places in a list one setLine describes.
const wordsPerSet = 32

type (
	// setLine holds for each lane a set of listed words, as bits.
	setLine = [PanelRows]uint32
	// hit is a row and the words that may be its nearest, as bits for the places of a list from first on.
	hit struct {
		places     uint64
		row, first int32
	}
	// pair is a row and a word whose distance is wanted.
	pair = struct{ row, word int32 }
)

// decide writes the nearest of the words scored, for as many rows as word has room. isAll says
// that they are the whole codebook, in order.
func (s *search) decide(scored, word []int32, isAll bool) {
	s.pairs = s.pairs[:0]
	contested := s.sift(scored, len(word), 1)
	if isAll {
		copy(word, s.place[:])
	} else {
		for i, place := range s.place[:len(word)] {
			word[i] = scored[place]
		}
	}
	if contested != 0 {
		s.recheck(contested, word)
	}
}

// slabWords is how many words' scores fit well within the second-level cache.
const slabWords = 256 * tileWords

// decideBySlabs scores whole tiles of words, and writes the nearest. It keeps the scores of one slab at
// a time, and from each the words that are then within the limit, which only falls.
func (s *search) decideBySlabs(list, word []int32) {
	s.pairs = s.pairs[:0]
	for slab := range slices.Chunk(list, slabWords) {
		s.score(slab, 0)
		s.sift(slab, len(word), 0)
	}
	s.recheck(1<<len(word)-1, word)
}

// sift finds the lanes below rows in which more than most of the words scored are within the limit.
// Unless there are none, it adds those words to pairs.
func (s *search) sift(scored []int32, rows int, most int32) (lanes uint64) {
	if lanes = use.sift(s.sets, &s.place, s.scores[:len(scored)], &s.limit, most) & (1<<rows - 1); lanes != 0 {
		s.listPairs(s.listHits(lanes, len(scored)), scored)
	}
	return lanes
}

// listHits returns the sets of the given lanes, two at a time, without the empty ones.
func (s *search) listHits(lanes uint64, places int) []hit {
	count := vec.CeilDiv(places, wordsPerSet)
	if count%2 > 0 {
		s.sets[count] = setLine{}
	}
	s.hits = vec.Resized(s.hits, PanelRows*(count+1)/2)
	hits, n := s.hits, 0
	for at := 0; at < count; at += 2 {
		low, high := &s.sets[at], &s.sets[at+1]
		for left := lanes; left != 0; left &= left - 1 {
			row := bits.TrailingZeros64(left) % PanelRows
			set := uint64(low[row]) | uint64(high[row])<<wordsPerSet
			hits[n] = hit{set, int32(row), int32(at * wordsPerSet)}
			n += nonZero(set)
		}
	}
	return hits[:n]
}

// listPairs spells out hits. It takes one word from every hit, round after round, because a loop
// over each hit's few words would be mispredicted at every end.
func (s *search) listPairs(hits []hit, scored []int32) {
	pairs := s.pairs
	for len(hits) > 0 {
		pairs = slices.Grow(pairs, len(hits))
		round, left := pairs[len(pairs):][:len(hits)], 0
		for i, h := range hits {
			round[i] = pair{h.row, scored[int(h.first)+bits.TrailingZeros64(h.places|1<<63)]}
			h.places &= h.places - 1
			hits[left] = h
			left += nonZero(h.places)
		}
		pairs, hits = pairs[:len(pairs)+len(hits)], hits[:left]
	}
	s.pairs = pairs
}

func nonZero(v uint64) int { return int((v | -v) >> 63) }

// recheck gives each contested lane the nearest word among its pairs.
func (s *search) recheck(contested uint64, word []int32) {
	s.distances = vec.Resized(s.distances, cap(s.pairs))
	s.measurePairs(s.distances)
	// The bits of a distance sort as it does, and the word below them breaks ties. Both are
	// inverted, so that zero stands for no pair yet.
	var best [PanelRows]uint64
	for i, p := range s.pairs {
		lane := &best[uint32(p.row)%PanelRows]
		*lane = max(*lane, ^(uint64(math.Float32bits(s.distances[i]))<<32 | uint64(p.word)))
	}
	for ; contested != 0; contested &= contested - 1 {
		row := bits.TrailingZeros64(contested) % PanelRows
		word[row] = int32(^best[row])
		if math.Float32frombits(uint32(^best[row]>>32)) < tiny {
			word[row] = s.recheckWide(row)
		}
	}
}

// recheckWide decides in float64, for a row whose distances may have underflowed.
func (s *search) recheckWide(row int) (word int32) {
	x, least := s.row(row), math.Inf(1)
	for _, p := range s.pairs {
		if int(p.row) != row {
			continue
		}
		c := s.words.Floats[int(p.word)*x.Dim:]
		// One of the two slices is empty.
		if d := wideDistance(x.Bytes, c) + wideDistance(x.Floats, c); d < least || d == least && p.word < word {
			least, word = d, p.word
		}
	}
	return word
}
