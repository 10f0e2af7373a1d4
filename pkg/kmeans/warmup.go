package kmeans

import (
	"math"
	"slices"

	"gossipdex/internal/random"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// A warm-up brings the words of a large job near their end, for the price of about two passes over all
// the vectors. It grows the codebook on small samples, and then breathes a few times, each time less
// deeply and on larger samples. Those are too noisy to judge by, so its course follows from the job's size alone.

// Sizes of samples, in vectors for each word. The error of a mean is about its cell's over that number.
const (
	growingSample = 16
	// These bound the largest sample of a breath.
	leastSample, mostSample = 32, 4096
	// From steadySample, words may overstep their means.
	steadySample = 128
	// leastRows keeps the samples of a few words from missing much.
	leastRows = 2048
)

// rehearsal is one pass of a warm-up.
type rehearsal struct{ words, vectors int }

// warmUp lists the passes that lead from one word to k, among so many vectors.
func warmUp(k, vectors int) (passes []rehearsal) {
	add := func(words, sample, times int) {
		pass := rehearsal{words, min(vectors, max(leastRows, sample))}
		passes = append(passes, slices.Repeat([]rehearsal{pass}, times)...)
	}
	samples := breathSamples(k, vectors)
	extra := 0
	if len(samples) > 0 {
		extra = min(k, samples[len(samples)-1]/(2*leastSample))
	}
	for words := 1; words < k+extra; words = grownSize(words, k+extra) {
		add(words, growingSample*words, 1)
	}
	for _, sample := range samples {
		add(k+extra, sample/2, swollenPasses-1)
		add(k+extra, sample, 1)
		add(k, sample/2, 1)
		add(k, sample, 1)
		extra = max(extra/2, vec.CeilDiv(k, 4))
	}
	return passes
}

// breathSamples is the largest sample of each breath, in rising order.
func breathSamples(k, vectors int) (samples []int) {
	// A sample a quarter the size costs so little that it can serve several breaths.
	const factor, repeats = 4, 3
	if vectors < leastSample*k*3/2 {
		return nil // a sample would save too little
	}
	last := min(max(vectors/factor, leastSample*k), mostSample*k)
	for sample := last / factor; sample >= max(2*leastSample*k, leastRows); sample /= factor {
		samples = append(samples, slices.Repeat([]int{sample}, repeats)...)
	}
	slices.Reverse(samples)
	return append(samples, last)
}

// Begin returns the first plan of a run that starts from one word amid so many vectors.
func (r Rules) Begin(word vec.Matrix, vectors int) Plan {
	if _, isHurried := r.paceFor(float64(vectors), word.Dim).(hurried); !isHurried {
		return Plan{Words: word}
	}
	haste := Haste{Vectors: vectors, Sample: warmUp(r.K, vectors)[0].vectors}
	return Plan{Words: word, Progress: Progress{Haste: haste}}
}

// Share is that of the vectors which the next pass takes.
func (p Progress) Share() float64 {
	if !p.IsWarmingUp() {
		return 1
	}
	return float64(p.Sample) / float64(p.Vectors)
}

// IsWarmingUp reports whether the next pass is part of a warm-up.
func (p Progress) IsWarmingUp() bool { return p.Sample > 0 }

// rehearse is Next during a warm-up.
func (r Rules) rehearse(p Plan, c Cells) Plan {
	measured := p.Words
	count, distortion := c.Totals()
	c.Recentre(measured)
	rng := random.New(r.Seed, "warm-up", p.Rehearsed)
	passes := warmUp(r.K, p.Vectors)
	p.Rehearsed++
	if p.Rehearsed >= len(passes) {
		haste := Haste{Expected: distortion / max(1, count)}
		return Plan{Words: resize(c, r.K, rng), Progress: Progress{Haste: haste}}
	}
	next := passes[p.Rehearsed]
	p.Words, p.Sample = resize(c, next.words, rng), next.vectors
	keepsWords := next.words == len(c.Count) && !slices.Contains(c.Count, 0)
	if keepsWords && count >= steadySample*float64(next.words) {
		kernel.Blend(p.Words.Floats, measured.Floats, 1-overstep)
	}
	return p
}

// isSurprisedBy reports whether the error on all the vectors is so far from that on the last sample that
// the samples must have missed something, such as a long tail. Words that are fitted to few vectors each lower it anyway.
func (p Plan) isSurprisedBy(d descent, vectors float64) bool {
	const surprising, flattery = 0.02, 4
	allowed := surprising + flattery*float64(p.Words.Rows())/vectors
	return p.Expected > 0 && math.Abs(d.error/(p.Expected*vectors)-1) > allowed
}

// mustRegrow reports whether the first pass after a warm-up finds much of the error in a few far vectors, which
// samples serve badly, while the cap allows too few breaths to mend that. The codebook then grows on all the vectors.
func (r Rules) mustRegrow(p Plan, c Cells) bool {
	const enoughBreaths, mostSprawl = 8, 0.25
	followsWarmUp := p.Iteration == 0 && p.Expected > 0
	return followsWarmUp && r.passesLeft(p) < enoughBreaths*breathPasses && total(sprawl(c)) > mostSprawl*total(c.Distortion)
}
