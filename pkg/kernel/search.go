package kernel

import (
	"math"
	"slices"
	"sync"

	"gossipdex/pkg/vec"
)

// search is the scratch space in which one goroutine finds the nearest words, a panel at a time.
type search struct {
	*lanes
	words    vec.Matrix
	screen   *screen
	x        Selection
	at, next *starts // the rows of this panel, and of the one after
	widened  []float32
	panel    []byteLine
	scores   []line
	expected ahead
	ahead    ahead // those of expected not yet asked for

	sets      []setLine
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
	place                                       [PanelRows]int32
}

var searches = sync.Pool{New: func() any { return &search{lanes: new(lanes), at: new(starts), next: new(starts)} }}

var unscored = line(slices.Repeat([]float32{float32(math.Inf(1))}, PanelRows))

// newSearch takes a selection of at least one row.
func (q *Quantizer) newSearch(x Selection) *search {
	require(x.shape.Dim == q.words.Dim, "vectors and words of unequal dimensions")
	s := searches.Get().(*search)
	s.words, s.screen, s.x = q.words, q.screenFor(x.shape), x
	s.panel = vec.Resized(s.panel, s.screen.linesPerPanel(x.shape.Dim))
	s.scores = vec.Resized(s.scores, q.words.Rows()+tileWords)
	s.sets = vec.Resized(s.sets, vec.CeilDiv(q.words.Rows(), wordsPerSet)+1)
	x.locate(s.next, 0)
	return s
}

func (s *search) release() {
	s.words, s.screen, s.x = vec.Matrix{}, nil, Selection{}
	*s.at, *s.next = starts{}, starts{}
	searches.Put(s)
}

// load starts on the panel that begins at row lo, and returns where it ends. Panels are loaded in order.
func (s *search) load(lo int) (hi int) {
	s.at, s.next, s.lowest = s.next, s.at, unscored
	size := s.x.shape.RowBytes()
	if s.x.shape.IsBytes() && !s.screen.isBytes {
		s.loadWidened()
	} else {
		s.screen.load(s.panel, &s.norms, s.at, size)
	}
	if s.ahead, hi = nil, min(lo+PanelRows, s.x.count); hi < s.x.count {
		s.x.locate(s.next, hi)
		s.expected = linesOf(s.expected, s.next, 0, size, len(s.panel))
		s.ahead = s.expected
	}
	return hi
}

// loadWidened loads bytes that are scored as floats. It spoils next.
func (s *search) loadWidened() {
	s.widened = s.widened[:0]
	for lane := range PanelRows {
		s.widened = s.row(lane).AppendFloats(s.widened)
	}
	floats := whole(vec.Matrix{Dim: s.x.shape.Dim, Floats: s.widened})
	floats.locate(s.next, 0)
	s.screen.load(s.panel, &s.norms, s.next, floats.shape.RowBytes())
}

func (s *search) row(lane int) vec.Matrix {
	return s.x.shape.Over(rowAt[uint8](s.at[lane], 0, s.x.shape.RowBytes()))
}

// score scores whole tiles of words into the lines from first on, and updates the lanes' limits.
func (s *search) score(list []int32, first int) {
	s.screen.score(s.scores[first:], list, s.panel, &s.lowest, s.ahead)
	s.ahead = s.ahead.after(len(list), len(s.panel))
	use.reach(&s.radius, &s.limit, &s.floor, &s.lowest, &s.norms, &s.screen.slack)
}

// measure writes each row's squared distance to its word.
func (s *search) measure(word []int32, distance []float32) {
	s.pairs = vec.Resized(s.pairs, len(word))
	for i, j := range word {
		s.pairs[i] = pair{int32(i), j}
	}
	s.measurePairs(distance)
}

// measureMargins writes each row's margin, once all k words are scored. The radius allows for the
// rounding of both words, except for the part ρ·d̂ that grows with the distance beyond it.
func (s *search) measureMargins(k int, margin []float32) {
	slack := &s.screen.slack
	use.measureMargins(&s.margin, s.scores[:k], &s.floor, &s.radius, 1/slack.grow, max(0.5, 1-slack.share))
	copy(margin, s.margin[:])
}

// measurePairs writes the squared distance of each of s.pairs.
func (s *search) measurePairs(out []float32) {
	if out = out[:len(s.pairs)]; s.x.shape.Floats == nil {
		use.pairDistancesBytes(out, s.pairs, s.at, s.words.Floats, s.words.Dim)
	} else {
		use.pairDistancesFloats(out, s.pairs, s.at, s.words.Floats, s.words.Dim)
	}
}
