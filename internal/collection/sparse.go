package collection

import (
	"cmp"

	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// KindSparse is the kind of a table of sparse signatures.
const KindSparse table.Kind = "sparse signatures"

// Columns of sparse signatures. A table has residuals or signs.
const (
	wordsColumn     = "words"
	weightsColumn   = "weights"
	residualsColumn = "residuals"
	signsColumn     = "signs"
)

func directionsColumn(format search.SparseFormat) string {
	if format.Binary {
		return signsColumn
	}
	return residualsColumn
}

// SparseColumns lays out sparse signatures, a row each.
func SparseColumns(signatures []search.Sparse, format search.SparseFormat) []table.Column {
	var words []uint32
	var weights []float32
	offsets := []int{0}
	directions := vec.Blocks{{Dim: format.Width}}
	for _, s := range signatures {
		words = append(words, s.Words...)
		weights = append(weights, s.Weights...)
		offsets = append(offsets, len(words))
		directions = append(directions, vec.Matrix{Dim: format.Width, Bytes: s.Directions})
	}
	return []table.Column{
		table.NewLists(wordsColumn, table.NewNumbers("", words), offsets),
		table.NewLists(weightsColumn, table.NewNumbers("", weights), offsets),
		table.NewLists(directionsColumn(format), table.NewVectors("", directions.Joined()), offsets),
	}
}

// IsSparse reports whether t has the columns of sparse signatures.
func IsSparse(t table.Table) bool {
	return t.Schema.Has(wordsColumn) && t.Schema.Has(weightsColumn) && (t.Schema.Has(residualsColumn) || t.Schema.Has(signsColumn))
}

// sparseSet is the sparse signatures of a Collection.
type sparseSet struct {
	signatures []search.Sparse
	// format has no width until a direction has been read.
	format search.SparseFormat
	// index is made by the first search.
	index *search.SparseIndex
}

// read adds a batch's signatures, and returns its other columns.
func (s *sparseSet) read(b table.Batch) (table.Batch, error) {
	column := b.Column(directionsColumn(s.format))
	words, wordsErr := table.NumberLists[uint32](b.Column(wordsColumn))
	weights, weightsErr := table.NumberLists[float32](b.Column(weightsColumn))
	directions, offsets, directionsErr := column.Bags()
	if err := cmp.Or(wordsErr, weightsErr, directionsErr); err != nil {
		return b, err
	}
	directions = directions.Narrowed()
	s.format.Width = cmp.Or(s.format.Width, directions.Dim)
	if directions.Rows() > 0 && (!directions.IsBytes() || directions.Dim != s.format.Width) {
		return b, column.Errorf(-1, "does not hold vectors of %d bytes", s.format.Width)
	}
	for row := range b.Rows() {
		signature := search.Sparse{Words: words[row], Weights: weights[row], Directions: directions.Slice(offsets[row], offsets[row+1]).Bytes}
		if !signature.IsValid(s.format.Width) {
			return b, b.Errorf(row, "a sparse signature needs rising words below %d, each with one direction and a weight from 0 to 1", search.MaxWords)
		}
		s.signatures = append(s.signatures, signature)
	}
	return b.Without(wordsColumn, weightsColumn, column.Name()), nil
}

func (s *sparseSet) search(queries []search.Sparse, o search.Options) [][]search.Match {
	if s.index == nil {
		s.index = search.NewSparseIndex(s.signatures, s.format)
	}
	return s.index.Search(queries, o)
}
