package kmeans

import (
	"gossipdex/pkg/vec"
)

// Cells describes the vectors nearest to each word of a codebook.
type Cells struct {
	Count      []float64
	Mean       []float32 // a row for each cell; an empty cell holds its word
	Distortion []float64 // the sum of squared distances from the cell's vectors to the word given
}

// Reset gives c an empty cell for each word.
func (c *Cells) Reset(words vec.Matrix) {
	c.Count, c.Distortion = vec.Resized(c.Count, words.Rows()), vec.Resized(c.Distortion, words.Rows())
	clear(c.Count)
	clear(c.Distortion)
	c.Mean = append(c.Mean[:0], words.Floats...)
}
