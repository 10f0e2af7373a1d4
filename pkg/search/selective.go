package search

import (
	"cmp"
	"math"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Two full sparse signatures score Σ weight·weight′·max(cos, 0)³ over the words that they share, where cos is
// the cosine of their directions.

// tilePostings is how much of a list is multiplied at a time, so that it stays in the cache.
const tilePostings = 512

func searchFull(file InvertedFile, queries []Sparse, o Options) ([][]Match, error) {
	const scoresAtOnce = 1 << 20
	batchQueries := min(tilePostings, max(1, scoresAtOnce/max(1, len(file.Weights()))))
	batches := max(min(len(queries), parallel.Workers()), vec.CeilDiv(len(queries), batchQueries))
	best := o.shortlists(len(queries))
	errs := make([]error, batches)
	parallel.For(batches, func(_, batch int) {
		first, end := batch*len(queries)/batches, (batch+1)*len(queries)/batches
		var scores vec.Matrix
		scores, errs[batch] = scoreFull(file, Invert(queries[first:end], file.Format()))
		for at, score := range scores.Floats {
			query := first + at/scores.Dim
			if score > 0 && score >= best[query].floor {
				o.offer(&best[query], query, Match{Row: at % scores.Dim, Score: score})
			}
		}
	})
	return o.ranked(best), cmp.Or(errs...)
}

// scoreFull returns a row of scores for each query, adding up the words in rising order.
func scoreFull(file InvertedFile, queries *Inverted) (vec.Matrix, error) {
	format := file.Format()
	scores := linalg.Zeros(len(queries.Signatures), len(file.Weights()))
	var asked, held tile
	var buffer []byte
	var products []float32
	words, lists := queries.Lists()
	for i, word := range words {
		list, err := file.List(word, &buffer)
		if err != nil {
			return vec.Matrix{}, err
		}
		asked.load(format.listIn(lists[i]), 0, format)
		for first := 0; first < len(list.postings); first += tilePostings {
			held.load(list, first, format)
			products = vec.Resized(products, len(asked.postings)*len(held.postings))
			kernel.Dots(asked.directions, held.directions, products)
			for q, query := range asked.postings {
				sums, factor := scores.Row(query.row()), asked.factors[q]
				for j, product := range products[q*len(held.postings):][:len(held.postings)] {
					product = max(product, 0)
					sums[held.postings[j].row()] += product * product * product * (factor * held.factors[j])
				}
			}
		}
	}
	return scores, nil
}

// tile is a part of a list, ready to be multiplied.
type tile struct {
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

// load fills t with up to tilePostings of a list, from the first on.
func (t *tile) load(list List, first int, format SparseFormat) {
	t.postings = list.postings[first:min(first+tilePostings, len(list.postings))]
	t.factors = t.factors[:0]
	t.directions = vec.Matrix{Dim: format.Dim(), Floats: vec.Resized(t.directions.Floats, len(t.postings)*format.Dim())}
	for j := range t.postings {
		direction := t.directions.Row(j)
		if stored := list.directions[(first+j)*format.Width:][:format.Width]; format.Binary {
			for at, b := range stored {
				*(*[8]float32)(direction[8*at:]) = signValues[b]
			}
		} else {
			fromBytes(direction, stored)
		}
		square := max(1, float64(kernel.Dot(direction, direction))) // whole numbers, so only 0 is raised
		t.factors = append(t.factors, list.weights[first+j]/float32(square*math.Sqrt(square)))
	}
}
