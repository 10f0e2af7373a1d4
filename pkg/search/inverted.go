package search

import (
	"math"
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/linalg"
	"gossipdex/pkg/parallel"
	"gossipdex/pkg/vec"
)

// fileRows is how many signatures share an inverted file, so that their scores stay in the cache.
const fileRows = 512

// invertedFile lists, for each word, which of a few signatures hold it.
type invertedFile struct {
	signatures []Sparse
	// words rise, and the postings of words[i] are those from starts[i] up to starts[i+1].
	words    []uint32
	starts   []int
	postings []posting
}

// posting is a signature of the file, and the place in it of a word.
type posting struct{ row, place int32 }

func newInvertedFile(signatures []Sparse) invertedFile {
	var next []int // first each word's count, and then where its next posting goes
	for _, s := range signatures {
		if last := len(s.Words) - 1; last >= 0 && int(s.Words[last]) >= len(next) {
			next = append(next, make([]int, int(s.Words[last])+1-len(next))...)
		}
		for _, word := range s.Words {
			next[word]++
		}
	}
	f, total := invertedFile{signatures: signatures, starts: []int{0}}, 0
	for word, count := range next {
		if next[word], total = total, total+count; count > 0 {
			f.words, f.starts = append(f.words, uint32(word)), append(f.starts, total)
		}
	}
	f.postings = make([]posting, total)
	for row, s := range signatures {
		for place, word := range s.Words {
			f.postings[next[word]] = posting{int32(row), int32(place)}
			next[word]++
		}
	}
	return f
}

// list is the postings of one word, ready to be multiplied.
type list struct {
	postings   []posting
	directions vec.Matrix
	// factors holds weight / length³, which turns the cube of an inner product into a score.
	factors []float32
}

// signValues gives the coordinates that a byte of signs stands for.
var signValues = func() (values [256][8]float32) {
	for b := range values {
		for bit := range 8 {
			values[b][bit] = float32(b>>bit&1*2 - 1)
		}
	}
	return values
}()

// load fills l with the list of the file's i-th word.
func (l *list) load(f *invertedFile, i int, set *sparseSet) {
	l.postings, l.factors = f.postings[f.starts[i]:f.starts[i+1]], l.factors[:0]
	size := len(l.postings) * set.dim()
	l.directions = vec.Matrix{Dim: set.dim(), Floats: slices.Grow(l.directions.Floats[:0], size)[:size]}
	for j, p := range l.postings {
		signature, direction := &f.signatures[p.row], l.directions.Row(j)
		if stored := signature.Directions[int(p.place)*set.width:][:set.width]; set.areSigns {
			for at, b := range stored {
				*(*[8]float32)(direction[8*at:]) = signValues[b]
			}
		} else {
			fromBytes(direction, stored)
		}
		square := max(1, float64(kernel.Dot(direction, direction))) // whole numbers, so only 0 is raised
		l.factors = append(l.factors, signature.Weights[p.place]/float32(square*math.Sqrt(square)))
	}
}

// score returns a row of scores for each query, adding up the words in rising order.
func (f *invertedFile) score(queries *invertedFile, set *sparseSet) vec.Matrix {
	scores := linalg.Zeros(len(queries.signatures), len(f.signatures))
	var asked, held list
	var products []float32
	for i, word := range queries.words {
		at, isHeld := slices.BinarySearch(f.words, word)
		if !isHeld {
			continue
		}
		asked.load(queries, i, set)
		held.load(f, at, set)
		size := len(asked.postings) * len(held.postings)
		products = slices.Grow(products[:0], size)[:size]
		kernel.Dots(asked.directions, held.directions, products)
		for q, query := range asked.postings {
			sums, factor := scores.Row(int(query.row)), asked.factors[q]
			for j, product := range products[q*len(held.postings):][:len(held.postings)] {
				product = max(product, 0)
				sums[held.postings[j].row] += product * product * product * (factor * held.factors[j])
			}
		}
	}
	return scores
}

// search returns the matches of each query, best first. A score of 0 is no match.
func (s *sparseSet) search(queries []Sparse, o Options) [][]Match {
	if s.files == nil {
		s.files = make([]invertedFile, (len(s.signatures)+fileRows-1)/fileRows)
		parallel.For(len(s.files), func(_, i int) {
			s.files[i] = newInvertedFile(s.signatures[i*fileRows : min((i+1)*fileRows, len(s.signatures))])
		})
	}
	// Few files cannot keep all cores busy, so the queries are cut up too.
	lots := max(min(len(queries), parallel.Workers()), (len(queries)+fileRows-1)/fileRows)
	best := o.shortlists(len(queries))
	parallel.For(lots, func(_, lot int) {
		first := lot * len(queries) / lots
		asked := newInvertedFile(queries[first : (lot+1)*len(queries)/lots])
		scores := make([]vec.Matrix, len(s.files))
		parallel.For(len(s.files), func(_, i int) { scores[i] = s.files[i].score(&asked, s) })
		for i, part := range scores {
			for at, score := range part.Floats {
				if query, row := first+at/part.Dim, i*fileRows+at%part.Dim; score > 0 && score >= best[query].floor {
					o.offer(&best[query], query, Match{row, score})
				}
			}
		}
	})
	return o.ranked(best)
}
