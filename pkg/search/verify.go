package search

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"gossipdex/internal/parallel"
)

// DefaultVerify is how many of the best matches are worth a check.
const DefaultVerify = 100

// Probes has each descriptor of a query under each of its nearest few words, as its match in another
// photo often fell to a neighbouring word.
type Probes struct {
	// Words do not fall. Each has the signs of a residual, and a spot on the query's grid.
	Words []uint32
	Signs []uint8
	Spots []Spot
}

func (p Probes) isValid() bool {
	return slices.IsSorted(p.Words) && len(p.Signs) == signBytes*len(p.Words) && len(p.Spots) == len(p.Words)
}

// Check is what geometry says of a match.
type Check struct {
	// Score is at least the match's own, and at most 1.
	Score   float32
	Inliers int
	// Points, if they were asked for, are the inliers, from the query to the match and best first.
	Points []Pair
}

const (
	// maxDistance is the most signs in which a pair may differ. By chance it is 64.
	maxDistance = 49
	// A pair at unitDistance weighs 1, and closer ones more.
	unitDistance = 44
	// maxPairs bounds the time of a check.
	maxPairs = 200
	// pairVote is what a pair of weight 1 adds to the votes for its turn.
	pairVote = 0.15
	// Inliers of chanceWeight are found between any two photos. Each unit past it adds gain to the odds of a match.
	chanceWeight, gain = 2, 0.2
	// Photos of the same colours have e to this power times the odds of those that share none.
	colourGain = 2
)

// verify gives each match its Check.
func verify(file InvertedFile, query Sparse, matches []Match, withPoints bool) error {
	errs := make([]error, len(matches))
	parallel.For(len(matches), func(_, i int) {
		var stored Sparse
		stored, errs[i] = file.Signature(matches[i].Row)
		if errs[i] == nil {
			matches[i].Check = check(query, stored, matches[i].Score, withPoints)
		}
	})
	return cmp.Or(errs...)
}

// check raises a score by the votes of the probes, which see more than the first ranking did; by the inliers; and by
// the colours. Those hardly move a match that has inliers, but they order the views of a scene that barely overlap.
func check(query, stored Sparse, score float32, withPoints bool) *Check {
	pairs, votes := pairsOf(query, stored)
	score = min(1, score+pairVote*slices.Max(votes[:])*query.Weight*stored.Weight)
	inliers, weight := Inliers(pairs, Tolerance{Pixels: 6 * stored.Unit, Growth: 0.4, Zoom: 1.4, Turn: 0.35, Trials: 50})
	odds := 1 + gain*max(0, weight-chanceWeight)
	odds *= float32(math.Exp(colourGain * overlap(query.Palette, stored.Palette)))
	c := &Check{Score: min(1, max(score, odds*score/(1+(odds-1)*score))), Inliers: len(inliers)}
	if withPoints {
		c.Points = inliers
	}
	return c
}

// overlap is the Bhattacharyya coefficient of two palettes, from 0 to 1. It is 0 if either is missing.
func overlap(a, b []uint8) float64 {
	if len(a) != len(b) {
		return 0
	}
	sum := 0
	for i := range a {
		sum += int(a[i]) * int(b[i])
	}
	return min(1, float64(sum)/(math.MaxUint8*math.MaxUint8))
}

// pairsOf gives the probes and stored words that look most alike, best first, and their weight for each turn.
func pairsOf(query, stored Sparse) (pairs []Pair, votes [turns]float32) {
	type candidate struct{ distance, probe, word int }
	var found []candidate
	probes, at := query.Probes, 0
	for word, number := range stored.Words {
		for at < len(probes.Words) && probes.Words[at] < number {
			at++
		}
		for ; at < len(probes.Words) && probes.Words[at] == number; at++ {
			if distance := hamming(probes.Signs[at*signBytes:], stored.Directions[word*signBytes:]); distance <= maxDistance {
				found = append(found, candidate{distance, at, word})
			}
		}
	}
	// Ties go to the larger features, which spares the choice any bias towards a kind of word.
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(a.distance-b.distance, int(stored.Spots[b.word].Scale)-int(stored.Spots[a.word].Scale), a.probe-b.probe)
	})
	pairs = make([]Pair, min(len(found), maxPairs))
	for i, c := range found[:len(pairs)] {
		likeness := float32(CompactDim/2-c.distance) / (CompactDim/2 - unitDistance)
		from, to := probes.Spots[c.probe], stored.Spots[c.word]
		pairs[i] = Pair{from.place(query.Unit), to.place(stored.Unit), likeness * likeness}
		votes[turnOf(from.Angle, to.Angle)] += pairs[i].Weight
	}
	return pairs, votes
}

func hamming(a, b []uint8) int {
	le := binary.LittleEndian
	return bits.OnesCount64(le.Uint64(a)^le.Uint64(b)) + bits.OnesCount64(le.Uint64(a[8:])^le.Uint64(b[8:]))
}

// shortlistLength is how many matches must be kept before any is checked, or 0 for all.
func (o *Options) shortlistLength() int {
	if o.Top == 0 {
		return 0
	}
	return max(o.Top, o.Verify)
}

func (o *Options) isTooLow(m Match) bool { return o.MinScore != nil && m.Score < float32(*o.MinScore) }

// Shorten sorts the shortlists of some parts of a collection, joined, and drops what cannot be in the answer.
func (o *Options) Shorten(matches []Match) []Match {
	all := shortlist{matches: matches}
	all.trim(o.shortlistLength())
	checked := min(o.Verify, len(all.matches))
	return all.matches[:checked+len(slices.DeleteFunc(all.matches[checked:], o.isTooLow))]
}

// Settle makes the answer from the shortlists of all parts of a collection, joined. Only the checks of the best
// Verify count, so the answer does not depend on how the collection was parted.
func (o *Options) Settle(matches []Match) []Match {
	matches = o.Shorten(matches)
	for i, m := range matches {
		if i >= o.Verify {
			matches[i].Check = nil
		} else if m.Check != nil {
			matches[i].Score = m.Check.Score
		}
	}
	all := shortlist{matches: slices.DeleteFunc(matches, o.isTooLow)}
	all.trim(o.Top)
	return all.matches
}
