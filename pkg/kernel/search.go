package kernel

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gossipdex/pkg/vec"
)

// search is the scratch space in which one goroutine finds the nearest words, a panel at a time.
type search struct {
	*lanes
	packer
	words   vec.Matrix
	screen  *screen
	x       vec.Matrix // starts with the panel's rows
	widened []float32
	panel   []byteLine
	scores  []line
	chunks  Ahead
	ahead   Ahead // those of chunks not yet asked for

	hits      []hit
	pairs     []pair
	distances []float32

	list   []int32 // the words scored, where bounds spare others
	gaps   []uint16
	merged []uint16
	closed []uint64
	still  []uint16 // zeros
}

// lanes has no pointers, so that the allocator aligns it to cache lines.
type lanes struct {
	norms, lowest, radius, limit, floor, margin line
	word                                        [PanelRows]int32
	best                                        [PanelRows]uint64
}

type (
	// hit is a word and the lanes, as bits, in which it may be the nearest.
	hit = struct{ lanes, word uint64 }
	// pair is a row and a word whose distance is wanted.
	pair = struct{ row, word int32 }
)

var searches = sync.Pool{New: func() any { return &search{lanes: new(lanes)} }}

var unscored = line(slices.Repeat([]float32{float32(math.Inf(1))}, PanelRows))

func (q *Quantizer) newSearch(x vec.Matrix) *search {
	require(x.Dim == q.words.Dim, "vectors and words of unequal dimensions")
	s := searches.Get().(*search)
	s.words, s.screen = q.words, q.screenFor(x)
	s.panel = vec.Resized(s.panel, s.screen.linesPerPanel(x.Dim))
	s.scores = vec.Resized(s.scores, q.words.Rows()+tileWords)
	s.hits = vec.Resized(s.hits, q.words.Rows())
	return s
}

func (s *search) release() {
	s.words, s.screen, s.x = vec.Matrix{}, nil, vec.Matrix{}
	searches.Put(s)
}

// load starts on the first PanelRows rows of x.
func (s *search) load(x vec.Matrix) {
	s.x, s.lowest = x, unscored
	if x.IsBytes() && !s.screen.isBytes {
		s.widened = x.Slice(0, min(PanelRows, x.Rows())).AppendFloats(s.widened[:0])
		x = vec.Matrix{Dim: x.Dim, Floats: s.widened}
	}
	s.panel = s.screen.load(&s.packer, s.panel, &s.norms, x)
}

// expect says what to fetch while scoring. chunks is built on s.chunks[:0].
func (s *search) expect(chunks Ahead) {
	s.chunks = wholeTiles(chunks)
	s.ahead = s.chunks
}

// score scores whole tiles of words into the lines from first on, and updates the lanes' limits.
func (s *search) score(list []int32, first int) {
	s.screen.score(s.scores[first:], list, s.panel, &s.lowest, s.ahead)
	s.ahead = s.ahead[min(len(list), len(s.ahead)):]
	use.reach(&s.radius, &s.limit, &s.floor, &s.lowest, &s.norms, &s.screen.slack)
}

// decide writes the nearest of the words scored, for as many rows as word has room.
func (s *search) decide(scored, word []int32) {
	count, contested := use.sift(s.hits, &s.word, s.scores, scored, &s.limit)
	copy(word, s.word[:])
	if contested &= 1<<len(word) - 1; contested != 0 {
		s.listPairs(s.hits[:count], contested)
		s.recheck(contested, word)
	}
}

// listPairs spells out the hits in the given lanes. It takes one lane from every hit, round after
// round, because a loop over each hit's few lanes would be mispredicted at every end.
func (s *search) listPairs(hits []hit, lanes uint64) {
	left := 0
	for _, h := range hits {
		h.lanes &= lanes
		hits[left] = h
		left += nonZero(h.lanes)
	}
	pairs := s.pairs[:0]
	for left > 0 {
		hits, left = hits[:left], 0
		for _, h := range hits {
			pairs = append(pairs, pair{int32(bits.TrailingZeros64(h.lanes)), int32(h.word)})
			h.lanes &= h.lanes - 1
			hits[left] = h
			left += nonZero(h.lanes)
		}
	}
	s.pairs = pairs
}

func nonZero(v uint64) int { return int((v | -v) >> 63) }

// recheck gives each contested lane the nearest word among its pairs.
func (s *search) recheck(contested uint64, word []int32) {
	s.distances = vec.Resized(s.distances, cap(s.pairs))
	pairDistances(s.distances, s.pairs, s.x, s.words)
	best := &s.best
	for _, p := range s.pairs {
		best[p.row%PanelRows] = math.MaxUint64
	}
	// The bits of a distance sort as it does, and the word below them breaks ties.
	for i, p := range s.pairs {
		lane := &best[p.row%PanelRows]
		*lane = min(*lane, uint64(math.Float32bits(s.distances[i]))<<32|uint64(p.word))
	}
	for ; contested != 0; contested &= contested - 1 {
		row := bits.TrailingZeros64(contested)
		word[row] = int32(best[row])
		if math.Float32frombits(uint32(best[row]>>32)) < tiny {
			word[row] = s.recheckWide(row)
		}
	}
}

// recheckWide decides in float64, for a row whose distances may have underflowed.
func (s *search) recheckWide(row int) (word int32) {
	x, least := s.x.Slice(row, row+1), math.Inf(1)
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

// measure writes each row's squared distance to its word.
func (s *search) measure(word []int32, distance []float32) {
	s.pairs = vec.Resized(s.pairs, len(word))
	for i, j := range word {
		s.pairs[i] = pair{int32(i), j}
	}
	pairDistances(distance, s.pairs, s.x, s.words)
}

// measureMargins writes each row's margin, once all k words are scored. The radius allows for the
// rounding of both words, except for the part ρ·d̂ that grows with the distance beyond it.
func (s *search) measureMargins(k int, margin []float32) {
	slack := &s.screen.slack
	use.measureMargins(&s.margin, s.scores[:k], &s.floor, &s.radius, 1/slack.grow, max(0.5, 1-slack.share))
	copy(margin, s.margin[:])
}

func pairDistances(out []float32, pairs []pair, x, words vec.Matrix) {
	if out = out[:len(pairs)]; x.IsBytes() {
		use.pairDistancesBytes(out, pairs, x.Bytes, words.Floats, x.Dim)
	} else {
		use.pairDistancesFloats(out, pairs, x.Floats, words.Floats, x.Dim)
	}
}
