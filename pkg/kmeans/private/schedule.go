package private

import (
	"fmt"
	"math"
	"sort"

	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/privacy"
)

// This file spreads the budget over the passes, and tells what the noise will cost.

// outlook is what a run knows of the price of its noise.
type outlook struct {
	// vectors is their number, or less where the error lies in small cells, in which noise weighs more.
	vectors float64
	// slope says that the error falls as the number of words to the power −slope. It is 0 until that is known.
	slope float64
	// variance is that of the noise if all that the survey left went into one pass.
	variance float64
}

// after revises an outlook by some cells. spread is the mean error at the start.
func (o outlook) after(c kmeans.Cells, spread float64) outlook {
	count, distortion := c.Totals()
	var smallness float64
	for word, held := range c.Count {
		if held > 0 {
			smallness += c.Distortion[word] / (held * held)
		}
	}
	if words := float64(len(c.Count)); smallness > 0 && words > 1 {
		// One small cell's noise can sway a single pass, so each counts for only a part.
		const part = 1.0 / 3
		o.vectors *= math.Pow(min(count, words*math.Sqrt(distortion/smallness))/o.vectors, part)
		o.slope = max(0, math.Log(spread*count/distortion)/math.Log(words))
	}
	return o
}

// price estimates the share that noise of some variance adds to the error of k words.
//
// Noise in the offsets displaces the words, and shrinking their steps undoes a part of that. Noise in the
// counts and squares gives words to the wrong cells, which costs more the more a word is worth.
// The factors are fitted to runs on descriptors, tables and mixtures.
func (q *query) price(k int, o outlook, variance float64) float64 {
	const displacing, misplacing = 0.35, 10
	count := o.vectors / float64(k)
	return displacing*q.excess(count, variance) + misplacing*o.slope*variance/squared(q.count*count)
}

// passes is how many to make with all k words. More of them descend further, but each has more noise.
func (q *query) passes(k int, o outlook) int {
	// After t passes, Lloyd's iteration is commonly about lag/t above its end. That too grows with the worth of a word.
	const fewest = 6
	lag := 0.05 + o.slope
	return int(min(max(fewest, math.Sqrt(lag/q.price(k, o, o.variance))), float64(q.Iterations)))
}

// weightOfPass is its claim on the budget. Fewer words have fuller cells, and need less.
func weightOfPass(words, k int) float64 { return min(1, float64(words)/float64(k)) }

// weightOfRest adds up the passes in which so many words grow to k, and some more.
func weightOfRest(words, k, passes int) float64 {
	// A node that had to measure a rival codebook can then still pay for the last pass.
	const reserve = 0.3
	weight := float64(passes) + reserve
	for ; words != k; words = kmeans.NextSize(words, k) {
		weight += weightOfPass(words, k)
	}
	return weight
}

// allot gives a stage its share. The passes left are as many as can have the noise that the outlook now calls for.
func (q *query) allot(s *Stage, e privacy.Estimate) {
	words, left := s.Words.Rows(), q.passes(q.K, s.outlook)
	if s.Iteration > 0 {
		words = q.K // a breath's are not on their way there
		affordable := e.Left / e.Least * q.varianceOfPass(q.K, s.outlook)
		left = int(max(1, min(affordable, float64(q.Iterations-s.Iteration))))
	}
	s.lastPass = s.Iteration + left
	s.share = e.Left * weightOfPass(words, q.K) / weightOfRest(words, q.K, left)
	s.variance = e.Least / s.share
}

// emphasise gives more to the first pass after a scout, in which small cells have far to go.
func (s *Stage) emphasise(e privacy.Estimate) {
	const factor, most = 6, 0.1
	s.share = max(s.share, min(factor*s.share, most*e.Left))
	s.variance = e.Least / s.share
}

// varianceOfPass is that of the noise in each full pass, if the outlook holds from start to end.
func (q *query) varianceOfPass(k int, o outlook) float64 {
	first := 1
	if q.Config.Start.Rows() > 0 {
		first = k
	}
	return o.variance * weightOfRest(first, k, q.passes(k, o))
}

// judge returns an error if the price is too high.
func (q *query) judge(s *Stage) error {
	priceOf := func(k int, o outlook) float64 { return q.price(k, o, q.varianceOfPass(k, o)) }
	if priceOf(q.K, s.outlook) <= privacy.MaxExcess {
		return nil
	}
	// The next run's outlook may be worse, above all if this one has seen no cells yet, or little but noise in them.
	// Most words are then wasted, so the error seems to fall more slowly with their number than it does.
	const swamped = 2 * privacy.MaxExcess
	cautious := outlook{0.8 * s.outlook.vectors, 1.5 * s.outlook.slope, s.outlook.variance}
	if !s.Final() || priceOf(q.K, s.outlook) > swamped {
		cautious.vectors = min(cautious.vectors, 0.5*s.survey.Count)
		cautious.slope = max(cautious.slope, 1+4/float64(q.Dim))
	}
	most := sort.Search(q.K, func(fewer int) bool { return priceOf(fewer+1, cautious) > privacy.MaxExcess })
	advice := ""
	if most > 1 {
		advice = fmt.Sprintf("-k %d or less", most)
	}
	cause := fmt.Sprintf("noise would add over %.0f%% to the error of %d words on about %.0f vectors", 100*privacy.MaxExcess, q.K, s.survey.Count)
	return privacy.Shortage(cause, advice)
}
