package kmeans

import (
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Cells describes the vectors nearest to each word.
type Cells struct {
	Count      []float64
	Mean       []float32
	Distortion []float64
}

// Shard is one node's vectors.
type Shard struct {
	data vec.Blocks
	word []int32
}

// NewShard keeps data without copying it.
func NewShard(data vec.Blocks) *Shard { return &Shard{data, make([]int32, data.Rows())} }

// Words is each vector's word after the last Assign.
func (s *Shard) Words() []int32 { return s.word }

// Assign makes one Lloyd pass.
func (s *Shard) Assign(words vec.Matrix) Cells {
	k, dim := words.Rows(), words.Dim
	c := Cells{make([]float64, k), words.AppendFloats(nil), make([]float64, k)}
	q, word, sums := kernel.NewQuantizer(words), s.word, make([]float64, k*dim)
	for _, m := range s.data {
		q.Nearest(m, word, nil)
		for i, v := range m.Widened().Floats {
			j := int(word[i/dim])
			d := float64(v) - float64(words.Floats[j*dim+i%dim])
			sums[j*dim+i%dim] += float64(v)
			c.Distortion[j] += d * d
		}
		word = word[m.Rows():]
	}
	for _, j := range s.word {
		c.Count[j]++
	}
	for i, sum := range sums {
		if n := c.Count[i/dim]; n > 0 {
			c.Mean[i] = float32(sum / n)
		}
	}
	return c
}
