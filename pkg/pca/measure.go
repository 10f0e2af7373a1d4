package pca

import (
	"gossipdex/internal/quantise"
	"gossipdex/internal/spill"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// report holds means over count vectors: of the vectors themselves in the first round, and later of
// their squared distance from the mean and of Q C.
type report struct {
	Rules
	count   int
	total   float64
	average quantise.Floats
	// noise is the variance that a rough round adds to each coordinate. It is not sent.
	noise float64
}

// workspace is the working memory of one job.
type workspace struct{ batch, sums []float32 }

// zeros returns n of them in memory, which it may grow.
func zeros(memory *[]float32, n int) []float32 {
	if n > cap(*memory) {
		*memory = make([]float32, n)
		spill.Prefer(vec.Reinterpret[byte](*memory))
		return *memory
	}
	*memory = (*memory)[:n]
	clear(*memory)
	return *memory
}

// copyOut copies sums out of a workspace.
func copyOut(sums []float32, rounded bool) quantise.Floats {
	if rounded {
		return quantise.New(sums, true)
	}
	var exact []float32
	copy(zeros(&exact, len(sums)), sums)
	return quantise.New(exact, false)
}

func (t *task) Measure(current gossip.State) gossip.Report {
	s := current.(*state)
	in := <-t.workspaces
	defer func() { t.workspaces <- in }()
	if s.mean == nil {
		return t.measureMean()
	}
	product := vec.Matrix{Dim: t.Dim, Floats: zeros(&in.sums, t.Width()*t.Dim)}
	all, noise := t.multiply(product, s, in)
	if all.count == 0 {
		return &report{Rules: t.Rules}
	}
	kernel.Scale(product.Floats, float32(t.data.Rows())/float32(all.count))
	return &report{t.Rules, all.count, all.squares / float64(all.count), copyOut(product.Floats, t.isRounded(s)), noise}
}

func (t *task) measureMean() *report {
	mean, count := reader{Rules: t.Rules, Index: kernel.NewIndex(t.data)}.average()
	if count == 0 {
		return &report{Rules: t.Rules}
	}
	return &report{Rules: t.Rules, count: count, average: quantise.New(mean, false)}
}

func (t *task) Merge(current gossip.State, reports []gossip.Report) gossip.Report {
	in := <-t.workspaces
	defer func() { t.workspaces <- in }()
	count, total, average := combine(reports, in)
	return &report{t.Rules, count, total, copyOut(average, t.isRounded(current.(*state))), noiseOf(reports)}
}

func noiseOf(reports []gossip.Report) (noise float64) {
	for _, r := range reports {
		noise = max(noise, r.(*report).noise)
	}
	return noise
}

// combine returns the fields of the report on all the vectors of some reports.
func combine(reports []gossip.Report, in *workspace) (count int, total float64, average []float32) {
	size := 0
	for _, r := range reports {
		count += r.(*report).count
		size = max(size, r.(*report).average.Len())
	}
	average = zeros(&in.sums, size)
	for _, r := range reports {
		if r := r.(*report); r.count > 0 {
			share := float64(r.count) / float64(count)
			total += share * r.total
			r.average.AddTo(average, float32(share))
		}
	}
	return count, total, average
}
