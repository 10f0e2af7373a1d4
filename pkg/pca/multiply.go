package pca

import (
	"slices"
	"sync"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// A node has three ways to multiply Q by the covariance of its vectors X. Each adds Q XᵀX, over the
// number of rows, to a product: a sum could overflow where that mean does not.

// multiply goes through the vectors in float32, as (Q Xᵀ) X. It alone resolves faint axes.
func (r reader) multiply(product, q vec.Matrix, in *workspace) (t tally) {
	const batchRows = 256
	rows := vec.Matrix{Dim: r.Dim, Floats: zeros(&in.batch, min(batchRows, r.Rows())*r.Dim)}
	for first := 0; first < r.Rows(); first += batchRows {
		batch := rows.Slice(0, min(batchRows, r.Rows()-first))
		t.add(r.loadOnAllCores(batch, first))
		along := linalg.ParallelDots(q, batch)
		kernel.Scale(along.Floats, 1/float32(r.Rows()))
		linalg.AddParallelProduct(product, along, batch)
	}
	return t
}

// digest is what a node makes of its vectors in one pass, to shorten the rounds that share a mean.
type digest struct {
	mean []float32
	tally
	// Of these, one is made: XᵀX over the number of rows, or X at a byte a number.
	covariance vec.Matrix
	rounded    *kernel.Rounded
}

// prefersCovariance reports whether forming it costs a node with so many vectors less than a few rounds
// do, and no more memory than its vectors.
func (r Rules) prefersCovariance(vectors int) bool {
	const alwaysCheap, largest = 256, 2048
	return r.Dim <= min(max(alwaysCheap, 6*r.Width()), largest) && vectors >= 4*r.Dim
}

func (r reader) covariance() *digest {
	// Sums stay in float32 for one run, and pass to float64 after it.
	const runRows = 32 * kernel.PanelRows
	type part struct {
		*kernel.Scatter
		batch vec.Matrix
		tally
	}
	parts := sync.Pool{New: func() any {
		return &part{Scatter: kernel.NewScatter(r.Dim), batch: linalg.Zeros(kernel.PanelRows, r.Dim)}
	}}
	d, sums := &digest{mean: r.mean, covariance: linalg.Zeros(r.Dim, r.Dim)}, make([]float64, r.Dim*r.Dim)
	inRuns(r, runRows, func(lo, hi int) *part {
		p := parts.Get().(*part)
		p.tally = tally{}
		for first := lo; first < hi; first += kernel.PanelRows {
			batch := p.batch.Slice(0, min(kernel.PanelRows, hi-first))
			p.add(r.load(batch, first))
			p.Add(batch)
		}
		return p
	}, func(p *part) {
		p.MoveTo(sums)
		d.add(p.tally)
		parts.Put(p)
	})
	for i := range r.Dim {
		for j := range i + 1 {
			mean := float32(sums[i*r.Dim+j] / float64(r.Rows()))
			d.covariance.Row(i)[j], d.covariance.Row(j)[i] = mean, mean
		}
	}
	return d
}

func (r reader) rounded() *digest {
	tallies := make([]tally, vec.CeilDiv(r.Rows(), kernel.PanelRows))
	d := &digest{mean: r.mean, rounded: kernel.NewRounded(r.Rows(), r.Dim, func(i int, row []float32) {
		tallies[i/kernel.PanelRows].add(r.load(vec.Matrix{Dim: r.Dim, Floats: row}, i))
	})}
	for _, t := range tallies {
		d.add(t)
	}
	return d
}

// digested returns the node's digest about a mean, and makes it if need be.
func (t *task) digested(mean []float32, anew func() *digest) *digest {
	d := t.digest.Load()
	if d == nil || !slices.Equal(d.mean, mean) {
		d = anew()
		t.digest.Store(d)
	}
	return d
}

// multiply takes the cheapest way that is exact enough for a state. It also returns the noise of a rough one.
func (t *task) multiply(product vec.Matrix, s *state, in *workspace) (_ tally, noise float64) {
	q, vectors := t.axesOf(s), reader{t.Rules, kernel.NewIndex(t.data), s.mean}
	switch {
	case t.prefersCovariance(vectors.Rows()) && !t.mayFallBelow(faint, s):
		d := t.digested(s.mean, vectors.covariance)
		linalg.AddParallelProduct(product, q, d.covariance)
		return d.tally, 0
	case s.mayBeRough && vectors.Rows() >= s.vectors && (s.wasRough || vectors.isSpreadOut()):
		d := t.digested(s.mean, vectors.rounded)
		d.rounded.AddScatterProduct(product.Floats, q, 1/float32(vectors.Rows()))
		return d.tally, d.rounded.Noise()
	default:
		t.digest.Store(nil)
		return vectors.multiply(product, q, in), 0
	}
}
