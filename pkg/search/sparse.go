package search

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// KindSparse is the kind of a table of sparse signatures.
const KindSparse table.Kind = "sparse signatures"

// MaxWords bounds the size of the codebook behind sparse signatures.
const MaxWords = 1 << 20

// Columns of sparse signatures. A table has residuals or signs.
const (
	wordsColumn     = "words"
	weightsColumn   = "weights"
	residualsColumn = "residuals"
	signsColumn     = "signs"
)

// Sparse is a signature of the aggregated selective match kernel (Tolias, Avrithis and Jégou, 2013).
// Two of them score Σ weight·weight′·max(cos, 0)³ over the words that they share, where cos is the
// cosine of their directions.
type Sparse struct {
	// Words rise. Weights has one for each, and unit length, so that a signature scores 1 with itself.
	Words   []uint32
	Weights []float32
	// Directions has equally many bytes for each word: those of ToBytes or of ToSigns.
	Directions []uint8
}

// ToSigns writes a bit for each coordinate, lowest first, which is set if that is positive.
func ToSigns(dst []uint8, x []float32) {
	for i := range dst {
		dst[i] = 0
		for bit, v := range x[8*i:][:8] {
			dst[i] |= uint8(math.Float32bits(0-v)>>31) << bit // 0 − 0 has no sign
		}
	}
}

// SparseColumns lays out signatures whose directions take width bytes each.
func SparseColumns(signatures []Sparse, width int, areSigns bool) []table.Column {
	var all Sparse
	offsets := []int{0}
	directions := vec.Blocks{{Dim: width}}
	for _, s := range signatures {
		all.Words, all.Weights = append(all.Words, s.Words...), append(all.Weights, s.Weights...)
		offsets, directions = append(offsets, len(all.Words)), append(directions, vec.Matrix{Dim: width, Bytes: s.Directions})
	}
	name := residualsColumn
	if areSigns {
		name = signsColumn
	}
	return []table.Column{
		table.NewLists(wordsColumn, table.NewNumbers("", all.Words), offsets),
		table.NewLists(weightsColumn, table.NewNumbers("", all.Weights), offsets),
		table.NewLists(name, table.NewVectors("", directions.Joined()), offsets),
	}
}

// IsSparse reports whether t has the columns of sparse signatures.
func IsSparse(t table.Table) bool {
	return t.Schema.Has(wordsColumn) && t.Schema.Has(weightsColumn) && (t.Schema.Has(residualsColumn) || t.Schema.Has(signsColumn))
}

// sparseSet is the sparse signatures of a Collection.
type sparseSet struct {
	signatures []Sparse
	areSigns   bool
	// width is the bytes of a direction, or 0 until one has been read.
	width int
	// files is made by the first search.
	files []invertedFile
}

// dim is the dimension of a direction.
func (s *sparseSet) dim() int {
	if s.areSigns {
		return 8 * s.width
	}
	return s.width
}

// read adds a batch's signatures, and returns its other columns.
func (s *sparseSet) read(b table.Batch) (table.Batch, error) {
	column := b.Column(residualsColumn)
	if s.areSigns {
		column = b.Column(signsColumn)
	}
	words, wordsErr := table.NumberLists[uint32](b.Column(wordsColumn))
	weights, weightsErr := table.NumberLists[float32](b.Column(weightsColumn))
	directions, offsets, err := column.Bags()
	if err = cmp.Or(wordsErr, weightsErr, err); err != nil {
		return b, err
	}
	directions, s.width = directions.Narrowed(), cmp.Or(s.width, directions.Dim)
	if directions.Rows() > 0 && (!directions.IsBytes() || directions.Dim != s.width) {
		return b, column.Errorf(-1, "does not hold vectors of %d bytes", s.width)
	}
	for row := range b.Rows() {
		signature := Sparse{words[row], weights[row], directions.Slice(offsets[row], offsets[row+1]).Bytes}
		if !signature.isSound(s.width) {
			return b, b.Errorf(row, "a sparse signature needs rising words below %d, each with one direction and a weight from 0 to 1", MaxWords)
		}
		s.signatures = append(s.signatures, signature)
	}
	return b.Without(wordsColumn, weightsColumn, column.Name()), nil
}

func (s Sparse) isSound(width int) bool {
	for i, word := range s.Words {
		if word >= MaxWords || i > 0 && word <= s.Words[i-1] {
			return false
		}
	}
	const rounding = 1e-3
	return len(s.Weights) == len(s.Words) && len(s.Directions) == width*len(s.Words) &&
		!slices.ContainsFunc(s.Weights, func(w float32) bool { return !(w >= 0 && w <= 1+rounding) })
}
