package search

import (
	"cmp"
	"math"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Each word that a query shares with a compact signature gives max(cos, 0)², where cos is the cosine between the query's
// direction and the stored signs. That is a vote for the turn from one word's angle to the other's, to the nearest
// eighth of a circle. The score is the sum for the best turn, times both signatures' Weight. Two views of a scene
// agree on a turn, whereas foliage or gravel resembles everything a little, at all turns (Jégou, Douze and Schmid, 2008).

// CompactDim is the dimension of a compact signature's directions.
const CompactDim = kernel.SignBits

const (
	signBytes = CompactDim / 8
	turns     = 8
	// Votes are whole numbers, so that their sum does not depend on the order. This shift lets MaxWords of them fit.
	voteShift = 9
	fullVote  = float32(byteScale*byteScale*CompactDim) / (1 << voteShift)
)

// CompactWeight is the Weight of a signature of so many words, whose unit directions add up to a vector of this length.
// It lowers two kinds of photo that resemble everything: those with few words, where one chance match counts for much, and
// those of one texture, whose directions lean one way. As it depends on no other photo, any machine gives the same score.
func CompactWeight(words int, resultant float64) float32 {
	const fewWords = 200
	lean := max(1, resultant/math.Sqrt(float64(max(1, words)))) // which is 1 for random directions
	return float32(math.Sqrt(2 / (1 + lean) / float64(words+fewWords)))
}

func searchCompact(file InvertedFile, queries []Sparse, o Options) ([][]Match, error) {
	all := make([][]Match, len(queries))
	errs := make([]error, len(queries))
	parallel.For(len(queries), func(_, i int) {
		all[i], errs[i] = shortlistCompact(file, queries[i].asQuery(), i, o, max(1, parallel.Workers()/len(queries)))
	})
	return all, cmp.Or(errs...)
}

func shortlistCompact(file InvertedFile, query Sparse, number int, o Options, cores int) ([]Match, error) {
	const rowsWorthACore = 2048
	weights := file.Weights()
	votes, err := countVotes(file, query, min(cores, 1+len(weights)/rowsWorthACore))
	if err != nil {
		return nil, err
	}
	// A check may lift a match over MinScore.
	first := Options{Top: o.shortlistLength(), Skip: o.Skip}
	best := shortlist{floor: math.SmallestNonzeroFloat32}
	for row, byTurn := range votes {
		most := max(byTurn[0], byTurn[1], byTurn[2], byTurn[3], byTurn[4], byTurn[5], byTurn[6], byTurn[7])
		if score := min(1, float32(most)/fullVote*query.Weight*weights[row]); score >= best.floor {
			first.offer(&best, number, Match{Row: row, Score: score})
		}
	}
	matches := o.Shorten(best.matches)
	return matches, verify(file, query, matches[:min(o.Verify, len(matches))], o.Points)
}

// ballot is a signature's votes for each turn.
type ballot [turns]uint32

// countVotes deals the query's words to some cores.
func countVotes(file InvertedFile, query Sparse, cores int) ([]ballot, error) {
	parts := make([][]ballot, cores)
	errs := make([]error, cores)
	parallel.For(cores, func(_, core int) {
		parts[core] = make([]ballot, len(file.Weights()))
		var buffer []byte
		var products []int16
		for i := core; i < len(query.Words) && errs[core] == nil; i += cores {
			var list List
			list, errs[core] = file.List(query.Words[i], &buffer)
			products = vec.Resized(products, len(list.postings))
			kernel.SignDots(products, list.directions, (*[CompactDim]uint8)(query.Directions[i*CompactDim:]))
			vote(parts[core], list.postings, products, query.Spots[i].Angle)
		}
	})
	sums := vec.Reinterpret[uint32](parts[0])
	for _, part := range parts[1:] {
		for i, votes := range vec.Reinterpret[uint32](part) {
			sums[i] += votes
		}
	}
	return parts[0], cmp.Or(errs...)
}

func vote(votes []ballot, postings []posting, products []int16, angle uint8) {
	for i, p := range postings {
		product := int32(products[i])
		product &^= product >> 31 // max(product, 0), with no branch to guess wrongly
		votes[p.row()][turnOf(angle, uint8(p))] += uint32(product*product) >> voteShift
	}
}

// turnOf is the turn that is nearest to the difference of two spots' angles. It ignores their higher bits.
func turnOf(from, to uint8) uint8 {
	const stepsATurn = angleSteps / turns
	return (to - from + stepsATurn/2) / stepsATurn % turns
}

// asQuery lets a stored signature be a query, with its signs for directions and its own words for probes.
func (s Sparse) asQuery() Sparse {
	if len(s.Directions) == CompactDim*len(s.Words) {
		return s
	}
	s.Probes = Probes{s.Words, s.Directions, s.Spots}
	s.Directions = make([]uint8, CompactDim*len(s.Words))
	for i, signs := range s.Probes.Signs {
		*(*[8]uint8)(s.Directions[8*i:]) = signDirections[signs]
	}
	return s
}

// signDirections gives the bytes of the unit vector that a byte of signs is a part of.
var signDirections = func() (directions [256][8]uint8) {
	for b, values := range signValues {
		for i := range values {
			values[i] /= float32(math.Sqrt(CompactDim))
		}
		ToBytes(directions[b][:], values[:])
	}
	return directions
}()
