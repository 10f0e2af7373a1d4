package private

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// This file and scoutSums are all that touches a node's vectors.

// cellSums is a pass's sums: a row of offsets for each cell, then each one's count, and then each one's squares.
type cellSums struct{ offsets, counts, squares []float64 }

func (q *query) width() int { return q.Dim + 2 }

func (q *query) split(sums []float64) cellSums {
	words := len(sums) / q.width()
	return cellSums{sums[:words*q.Dim], sums[words*q.Dim:][:words], sums[words*(q.Dim+1):]}
}

func (q *query) Sums(s *Stage) []float64 {
	switch {
	case !s.survey.IsDone:
		return s.survey.Sums(q.surveyed)
	case s.isScouting:
		return q.scoutSums(s.survey)
	}
	q.shard.Assign(s.Words)
	// The sections do not depend on the number of threads, so neither does the order of any sum.
	const mostSections, rowsPerWord = 16, 256
	rows, bounds := q.rows.Rows(), q.boundsOf(s)
	sections := make([][]float64, min(mostSections, 1+rows/rowsPerWord/max(64, s.Words.Rows())))
	parallel.For(len(sections), func(_, i int) {
		sections[i] = q.sumsOf(s.Words, bounds, i*rows/len(sections), (i+1)*rows/len(sections))
	})
	for _, section := range sections[1:] {
		floats.Add(sections[0], section)
	}
	return sections[0]
}

// surveyed yields each vector, less its nearest starting word if there are any.
func (q *query) surveyed(yield func([]float32) bool) {
	words := q.Config.Start
	if words.Rows() == 0 {
		words = linalg.Zeros(1, q.Dim)
	}
	q.shard.Assign(words)
	for _, offsets := range q.batches(words, 0, q.rows.Rows()) {
		for offset := range slices.Chunk(offsets.Floats, q.Dim) {
			if !yield(offset) {
				return
			}
		}
	}
}

const batchRows = 64

// sumsOf gives those of the rows from lo up to hi.
func (q *query) sumsOf(words vec.Matrix, bounds []bounds, lo, hi int) []float64 {
	all := make([]float64, words.Rows()*q.width())
	sums, zeros, unused := q.split(all), make([]float32, len(words.Floats)), make([]float64, batchRows)
	for moves, offsets := range q.batches(words, lo, hi) {
		for row, move := range moves {
			word, offset := move.Cell, offsets.Row(row)
			square := float64(kernel.Dot(offset, offset))
			sums.counts[word] += bounds[word].weight.count
			sums.squares[word] += bounds[word].weight.square * min(1, square/bounds[word].square)
			if square > bounds[word].offset {
				kernel.Scale(offset, float32(math.Sqrt(bounds[word].offset/square)))
			}
		}
		// In float32, the rounding errors of many vectors would outweigh any one of them.
		kernel.AddMoments(unused, sums.offsets, zeros, offsets, moves)
	}
	for word, b := range bounds {
		floats.Scale(b.weight.offset/math.Sqrt(b.offset), sums.offsets[word*q.Dim:][:q.Dim])
	}
	return all
}

// batches yields the rows from lo up to hi, each less the word that it was last assigned to, and their moves into those cells.
func (q *query) batches(words vec.Matrix, lo, hi int) iter.Seq2[[]kernel.Move, vec.Matrix] {
	return func(yield func([]kernel.Move, vec.Matrix) bool) {
		offsets, own := linalg.Zeros(batchRows, q.Dim), linalg.Zeros(batchRows, q.Dim)
		moves, inTurn := make([]kernel.Move, batchRows), make([]int32, batchRows)
		for lo < hi {
			x := q.rows.Run(lo, min(lo+batchRows, hi))
			for row, word := range q.shard.Words()[lo:][:x.Rows()] {
				copy(own.Row(row), words.Row(int(word)))
				moves[row], inTurn[row] = kernel.Move{Row: int32(row), Cell: word, Sign: 1}, int32(row)
			}
			clear(offsets.Floats)
			kernel.AddResiduals(offsets.Floats, x, own, inTurn)
			if !yield(moves[:x.Rows()], offsets.Slice(0, x.Rows())) {
				return
			}
			lo += x.Rows()
			spill.Trim()
		}
	}
}
