package search

import (
	"math"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// SparseIndex ranks sparse signatures through inverted files.
type SparseIndex struct {
	format SparseFormat
	files  []invertedFile
}

// NewSparseIndex indexes signatures, all of which must be valid in the format.
func NewSparseIndex(signatures []Sparse, format SparseFormat) *SparseIndex {
	files := make([]invertedFile, vec.CeilDiv(len(signatures), fileRows))
	parallel.For(len(files), func(_, i int) {
		files[i] = newInvertedFile(signatures[i*fileRows : min((i+1)*fileRows, len(signatures))])
	})
	return &SparseIndex{format, files}
}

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
		next[word] = total
		total += count
		if count > 0 {
			f.words = append(f.words, uint32(word))
			f.starts = append(f.starts, total)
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
func (l *list) load(f *invertedFile, i int, format SparseFormat) {
	l.postings, l.factors = f.postings[f.starts[i]:f.starts[i+1]], l.factors[:0]
	size := len(l.postings) * format.Dim()
	l.directions = vec.Matrix{Dim: format.Dim(), Floats: slices.Grow(l.directions.Floats[:0], size)[:size]}
	for j, p := range l.postings {
		signature, direction := &f.signatures[p.row], l.directions.Row(j)
		if stored := signature.Directions[int(p.place)*format.Width:][:format.Width]; format.Binary {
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
func (f *invertedFile) score(queries *invertedFile, format SparseFormat) vec.Matrix {
	scores := linalg.Zeros(len(queries.signatures), len(f.signatures))
	var asked, held list
	var products []float32
	for i, word := range queries.words {
		at, isHeld := slices.BinarySearch(f.words, word)
		if !isHeld {
			continue
		}
		asked.load(queries, i, format)
		held.load(f, at, format)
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

// Search returns the matches of each query, best first. A score of 0 is no match.
func (x *SparseIndex) Search(queries []Sparse, o Options) [][]Match {
	// Few files cannot keep all cores busy, so the queries are cut up too.
	batches := max(min(len(queries), parallel.Workers()), vec.CeilDiv(len(queries), fileRows))
	best := o.shortlists(len(queries))
	parallel.For(batches, func(_, batch int) {
		first := batch * len(queries) / batches
		asked := newInvertedFile(queries[first : (batch+1)*len(queries)/batches])
		scores := make([]vec.Matrix, len(x.files))
		parallel.For(len(x.files), func(_, i int) { scores[i] = x.files[i].score(&asked, x.format) })
		for i, part := range scores {
			for at, score := range part.Floats {
				query := first + at/part.Dim
				if score > 0 && score >= best[query].floor {
					o.offer(&best[query], query, Match{i*fileRows + at%part.Dim, score})
				}
			}
		}
	})
	return o.ranked(best)
}
