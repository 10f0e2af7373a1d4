package signature

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/internal/quantise"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/vec"
)

// Learning is what all nodes must agree on before they learn an encoder's model.Statistics. Each is a
// function of sums over the collection, so one round of a gossip.Task gives it, or one for each step
// of a mixture's expectation–maximisation.
type Learning struct {
	For      Kind
	Codebook model.Codebook
	// Axes is how many of each cell's axes VLAD and VLAT keep, at most the words' dimension.
	Axes int
	// Iterations is the steps of a mixture.
	Iterations int
	// Exact sends four bytes a number even where one would do.
	Exact bool
}

// Rounds is how many the task takes.
func (l Learning) Rounds() int {
	if l.For == KindFisher {
		return l.Iterations
	}
	return 1
}

// width is how many sums a report has for each word.
func (l Learning) width() int {
	switch dim := l.Codebook.Words().Dim; l.For {
	case KindVLAD, KindVLAT:
		return triangle(dim)
	case KindFisher:
		return 2 * dim
	default:
		return 0
	}
}

// isRounded is false for a mixture, whose variances are small differences of its sums.
func (l Learning) isRounded() bool { return !l.Exact && l.For != KindFisher && l.width() >= 1024 }

// ReportBytes is roughly the size of a report.
func (l Learning) ReportBytes() int {
	if l.isRounded() {
		return len(l.Codebook.Count) * (4 + l.width())
	}
	return len(l.Codebook.Count) * (4 + 4*l.width())
}

// Tasks returns a function that makes a node's task from its bags, one to a block.
func (l Learning) Tasks() func(vec.Blocks) gossip.Codec {
	v := newVocabulary(l.Codebook, model.Statistics{})
	return func(bags vec.Blocks) gossip.Codec { return &learner{l, v, bags} }
}

type learner struct {
	Learning
	*vocabulary
	bags vec.Blocks
}

// knowledge is the state of a learner.
type knowledge struct {
	rounds  int
	isFinal bool
	model.Statistics
	// sentAxes stands for Statistics.Axes.
	sentAxes quantise.Floats
	mixture  func() *mixture
}

func (k *knowledge) Final() bool     { return k.isFinal }
func (*knowledge) Step() gossip.Step { return nil }

// Learnt returns the statistics of a final state.
func Learnt(final gossip.State) model.Statistics { return final.(*knowledge).Statistics }

func (l *learner) Start() gossip.State { return &knowledge{mixture: l.mixture} }

// know returns the state after some rounds.
func (l *learner) know(rounds int, s model.Statistics, axes quantise.Floats) *knowledge {
	s.Axes = vec.Matrix{Dim: axes.Len() / l.words.Rows(), Floats: axes.Values()}
	return &knowledge{rounds, rounds >= l.Rounds(), s, axes, sync.OnceValue(func() *mixture { return newMixture(s) })}
}

// sums is what a learner adds up. A word's count is of images for idf, and otherwise of vectors.
type sums struct {
	images int
	counts []float64
	// rows holds the triangle of Σ r rᵀ over unit residuals, or what mixture.addMoments gives.
	rows vec.Matrix
}

func (l *learner) newSums() sums {
	return sums{counts: make([]float64, l.words.Rows()), rows: linalg.Zeros(l.words.Rows(), l.width())}
}

// Measure works through lots of bags on all cores, and adds them up in order.
func (l *learner) Measure(state gossip.State) gossip.Report {
	const lotVectors = 1 << 14
	var lots []vec.Blocks
	vectors := lotVectors
	for _, bag := range l.bags {
		if vectors >= lotVectors {
			lots, vectors = append(lots, nil), 0
		}
		lots[len(lots)-1], vectors = append(lots[len(lots)-1], bag), vectors+bag.Rows()
	}
	var all sums
	measure := func(lot vec.Blocks) (sums, error) { return l.measure(lot, state.(*knowledge)), nil }
	for part := range parallel.Map(parallel.Items(lots), parallel.Workers(), measure) { //nolint:errcheck // measure cannot fail
		if all.images == 0 {
			all = part
		} else {
			all.add(part.report(false))
		}
	}
	return all.report(l.isRounded())
}

func (l *learner) measure(bags vec.Blocks, k *knowledge) sums {
	s := l.newSums()
	switch s.images = len(bags); l.For {
	case KindFisher:
		k.mixture().addMoments(s.counts, s.rows, bags.Joined())
	case KindVLAD, KindVLAT:
		moments := linalg.Zeros(l.words.Dim, l.words.Dim)
		for word, residuals := range l.cells(bags.Joined(), true) {
			clear(moments.Floats)
			kernel.AddProduct(moments.Floats, linalg.Transposed(residuals), residuals)
			s.counts[word] = float64(residuals.Rows())
			for i, row := 0, s.rows.Row(word); i < moments.Dim; i++ {
				row = row[copy(row, moments.Row(i)[i:]):]
			}
		}
	default:
		for _, bag := range bags {
			words := l.nearest(bag)
			slices.Sort(words)
			for _, word := range slices.Compact(words) {
				s.counts[word]++
			}
		}
	}
	return s
}

func (s *sums) add(r *sumsReport) {
	s.images += r.images
	for word, count := range r.counts {
		s.counts[word] += float64(count)
	}
	r.rows.AddTo(s.rows.Floats, 1)
}

// sumsReport is sums as they are sent. It is empty if it rests on no image.
type sumsReport struct {
	images int
	counts []float32
	rows   quantise.Floats
}

func (s sums) report(rounded bool) *sumsReport {
	if s.images == 0 {
		return &sumsReport{}
	}
	r := &sumsReport{s.images, make([]float32, len(s.counts)), quantise.New(s.rows.Floats, rounded)}
	for word, count := range s.counts {
		r.counts[word] = float32(count)
	}
	return r
}

func (l *learner) total(reports []gossip.Report) sums {
	all := l.newSums()
	for _, report := range reports {
		all.add(report.(*sumsReport))
	}
	return all
}

func (l *learner) Merge(_ gossip.State, reports []gossip.Report) gossip.Report {
	return l.total(reports).report(l.isRounded())
}

func (l *learner) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	k, all := state.(*knowledge), l.total(reports)
	var s model.Statistics
	switch l.For {
	case KindFisher:
		s = l.refit(k.mixture(), all)
	case KindVLAD, KindVLAT:
		s = l.axes(all)
	default:
		// The added one keeps a word that every image holds from counting for nothing, as all do in a tiny collection.
		s.IDF = linalg.Zeros(len(all.counts), 1)
		for word, holders := range all.counts {
			s.IDF.Floats[word] = float32(max(0, math.Log(float64(max(1, all.images)+1)/max(1, holders))))
		}
	}
	return l.know(k.rounds+1, s, quantise.New(s.Axes.Floats, l.isRounded()))
}

// axes finds the principal axes of each cell.
func (l *learner) axes(all sums) model.Statistics {
	k, dim := l.words.Rows(), l.words.Dim
	s := model.Statistics{Axes: linalg.Zeros(k, l.Axes*dim), AxisVariances: linalg.Zeros(k, l.Axes)}
	parallel.For(k, func(_, word int) {
		moments, row := linalg.Zeros(dim, dim), all.rows.Row(word)
		for i := range dim {
			for j, sum := range row[:dim-i] {
				mean := sum / float32(max(1, all.counts[word]))
				moments.Floats[i*dim+i+j], moments.Floats[(i+j)*dim+i] = mean, mean
			}
			row = row[dim-i:]
		}
		variances, axes := linalg.Eigen(moments)
		copy(s.Axes.Row(word), axes.Floats)
		copy(s.AxisVariances.Row(word), variances)
	})
	return s
}

// refit is a step of expectation–maximisation. Each Gaussian is given one more vector, at the usual
// distance, and a floor, so that none collapses.
func (l *learner) refit(before *mixture, all sums) model.Statistics {
	const floor = 0.01
	k, dim := l.words.Rows(), l.words.Dim
	s := model.Statistics{Prior: linalg.Zeros(k, 1), Mean: linalg.Zeros(k, dim), Variances: linalg.Zeros(k, dim)}
	usual, total := 0.0, float64(k)
	for word, count := range all.counts {
		total += count
		for _, square := range all.rows.Row(word)[dim:] {
			usual += float64(square)
		}
	}
	usual = cmp.Or(usual/total, l.spread()) / float64(dim)
	for word, count := range all.counts {
		row := all.rows.Row(word)
		s.Prior.Floats[word] = float32((count + 1) / total)
		for i, mean := range before.Mean.Row(word) {
			shift := float64(row[i]) / (count + 1)
			variance := (float64(row[dim+i])+usual)/(count+1) - shift*shift
			s.Mean.Floats[word*dim+i], s.Variances.Floats[word*dim+i] = mean+float32(shift), bounded(max(variance, floor*usual, leastVariance))
		}
	}
	return s
}
