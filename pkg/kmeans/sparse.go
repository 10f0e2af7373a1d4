package kmeans

import (
	"slices"

	"gossipdex/pkg/vec"
)

// Sparse is some of a codebook's cells, all others being empty: cell i is that of word Word[i], in rising
// order. A node with few vectors so does no work for the words that they are not near.
type Sparse struct {
	Cells
	Word []int32
}

// Sparse lists every cell. It shares their memory.
func (c Cells) Sparse() Sparse {
	s := Sparse{Cells: c, Word: make([]int32, len(c.Count))}
	for i := range s.Word {
		s.Word[i] = int32(i)
	}
	return s
}

// Occupy gives s an empty cell, whose mean is arbitrary, for each word that is among labels.
// It returns each label's cell.
func (s *Sparse) Occupy(words vec.Matrix, labels []int32) (cells []int32) {
	const occupied = 1
	cellOf := make([]int32, words.Rows())
	for _, word := range labels {
		cellOf[word] = occupied
	}
	s.Word = s.Word[:0]
	for word, mark := range cellOf {
		if mark == occupied {
			cellOf[word] = int32(len(s.Word))
			s.Word = append(s.Word, int32(word))
		}
	}
	s.Count = filled(s.Count, len(s.Word), 0)
	s.Distortion = filled(s.Distortion, len(s.Word), 0)
	s.Mean = vec.Resized(s.Mean, len(s.Word)*words.Dim)

	cells = slices.Clone(labels)
	for i, word := range labels {
		cells[i] = cellOf[word]
	}
	return cells
}

// Spread writes a cell for every word.
func (s Sparse) Spread(all *Cells, words vec.Matrix) {
	all.Reset(words)
	for i, word := range s.Word {
		all.AddCell(int(word), s.Count[i], s.Mean[i*words.Dim:][:words.Dim], s.Distortion[i])
	}
}

// Dense returns a cell for every word.
func (s Sparse) Dense(words vec.Matrix) (all Cells) {
	s.Spread(&all, words)
	return all
}
