package model

import (
	"math"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
)

// Score measures nodes' codebooks on vectors that stream past.
//
//	mqe        mean squared distance of a vector to its nearest word, over a sample of the codebooks
//	mqe_local  the same, with each vector scored by its own node's codebook
//	rec        mean of |codebook − consensus|² / |consensus|², over all codebooks (the paper's equation 14)
//	pmm        share of vectors that a sampled codebook and the consensus assign differently (equation 15)
type Score struct {
	model     *Model
	consensus vec.Matrix
	// sample holds the sampled codebooks. Unless the nodes agreed, the consensus comes first.
	sample []*kernel.Quantizer

	vectors, localVectors, mismatches int
	distortion, localDistortion       float64
	used                              []bool
}

// NewScore starts a measurement on at most sampleSize codebooks, evenly spaced.
func NewScore(m *Model, sampleSize int) *Score {
	s := &Score{model: m, consensus: consensusOf(m), used: make([]bool, m.Words().Rows())}
	s.sample = append(s.sample, kernel.NewQuantizer(s.consensus))
	sampleSize = min(sampleSize, len(m.Codebooks))
	if !m.Agreed() {
		for i := range sampleSize {
			s.sample = append(s.sample, kernel.NewQuantizer(m.Codebooks[i*len(m.Codebooks)/sampleSize].Words()))
		}
	}
	return s
}

// consensusOf is the mean of the nodes' words where training recorded no consensus.
func consensusOf(m *Model) vec.Matrix {
	switch words := m.Codebooks[0].Words(); {
	case m.Agreed():
		return words
	case m.Training.Consensus != nil:
		return vec.Matrix{Dim: words.Dim, Floats: m.Training.Consensus}
	default:
		all := kmeans.EmptyCells(words)
		for _, c := range m.Codebooks {
			all.Add(kmeans.Cells{Count: slices.Repeat([]float64{1}, words.Rows()), Mean: c.Mean, Distortion: c.Distortion})
		}
		return all.Means()
	}
}

// piece is the figures of a few vectors.
type piece struct {
	words                       []int32
	distortion, localDistortion float64
	mismatches                  int
}

// Add scores vectors that are all on one node, and about the model's origin.
func (s *Score) Add(node uint32, vectors vec.Blocks) {
	const pieceRows = 4096
	var parts vec.Blocks
	for _, block := range vectors {
		for lo := 0; lo < block.Rows(); lo += pieceRows {
			parts = append(parts, s.model.AsLearnt(block.Slice(lo, min(lo+pieceRows, block.Rows()))))
		}
	}
	own, isLive := s.model.Of(node)
	var local *kernel.Quantizer
	if isLive && !s.model.Agreed() {
		local = kernel.NewQuantizer(s.model.Codebooks[own].Words())
	}
	pieces := make([]piece, len(parts))
	parallel.For(len(parts), func(_, i int) { pieces[i] = s.score(parts[i], local) })
	for _, p := range pieces {
		s.vectors += len(p.words)
		s.distortion += p.distortion
		s.mismatches += p.mismatches
		for _, word := range p.words {
			s.used[word] = true
		}
		if isLive {
			s.localVectors += len(p.words)
			s.localDistortion += p.localDistortion
		}
	}
}

// score measures some vectors. Their node's own codebook is local, where it has one of its own.
func (s *Score) score(x vec.Matrix, local *kernel.Quantizer) (p piece) {
	p.words, p.localDistortion = quantize(s.sample[0], x)
	if s.model.Agreed() {
		p.distortion = p.localDistortion
	}
	if local != nil {
		_, p.localDistortion = quantize(local, x)
	}
	for _, q := range s.sample[1:] {
		words, distortion := quantize(q, x)
		p.distortion += distortion
		for i, word := range words {
			if word != p.words[i] {
				p.mismatches++
			}
		}
	}
	return p
}

func quantize(q *kernel.Quantizer, x vec.Matrix) (words []int32, distortion float64) {
	words = make([]int32, x.Rows())
	distances := make([]float32, x.Rows())
	q.Nearest(x, words, distances)
	for _, d := range distances {
		distortion += float64(d)
	}
	return words, distortion
}

// MQE is the figure mqe. At least one vector must have been added.
func (s *Score) MQE() float64 { return s.distortion / float64(s.vectors*s.Sampled()) }

// PMM is the figure pmm. At least one vector must have been added.
func (s *Score) PMM() float64 { return float64(s.mismatches) / float64(s.vectors*s.Sampled()) }

// LocalMQE is the figure mqe_local. It is not known if no live node has vectors.
func (s *Score) LocalMQE() (mqe float64, known bool) {
	return s.localDistortion / float64(s.localVectors), s.localVectors > 0
}

// Empty is the number of the consensus's words that no vector chose.
func (s *Score) Empty() int {
	return len(slices.DeleteFunc(slices.Clone(s.used), func(used bool) bool { return used }))
}

// Vectors is how many were added.
func (s *Score) Vectors() int { return s.vectors }

// Sampled is how many codebooks MQE and PMM are averaged over.
func (s *Score) Sampled() int { return max(1, len(s.sample)-1) }

// REC is the figure rec.
func (s *Score) REC() float64 {
	var size, gap float64
	for i, whole := range s.consensus.Plus(s.model.Origin) {
		size += whole * whole
		centre := s.consensus.Floats[i]
		for _, c := range s.model.Codebooks {
			gap += float64(c.Mean[i]-centre) * float64(c.Mean[i]-centre)
		}
	}
	if gap == 0 {
		return 0
	}
	return gap / max(size, math.SmallestNonzeroFloat32) / float64(len(s.model.Codebooks))
}
