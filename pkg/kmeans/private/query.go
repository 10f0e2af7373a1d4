// Package private is k-means as a privacy.Query. It follows kmeans.Rules, on cells that are estimated from noisy sums.
//
// A survey finds the mean and the scale, and the codebook grows from that word and any that a scout adds. In each pass, a vector
// adds three things to its cell: 1, its offset from the word, and its squared distance. The last two are
// clipped, as widely as the cell's size makes the noise bearable. A word then moves by the mean offset, less
// the share of that which is likely to be noise (James and Stein, 1961).
package private

import (
	"math"
	"slices"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/vec"
)

// Config is what all nodes must agree on beforehand.
type Config struct {
	kmeans.Rules
	Dim int
	// Start holds K words to start from, or none.
	Start vec.Matrix
}

// Query is that of a node, which keeps its data without copying it.
func (c Config) Query(data vec.Blocks) privacy.Query[*Stage] {
	c.Hurry = false // the budget sets the pace
	plans := distributed.NewTask(distributed.Site{Config: distributed.Config{Rules: c.Rules}, Dim: c.Dim}, false)
	return &query{Config: c, weights: weightsFor(c.Dim), rows: kernel.NewIndex(data), shard: kmeans.NewShard(data), plans: plans}
}

type query struct {
	Config
	weights
	rows  *kernel.Index
	shard *kmeans.Shard
	// plans reads them from messages.
	plans gossip.Codec
}

// weights are the greatest lengths of a vector's three parts. Their squares add up to 1.
type weights struct{ count, offset, square float64 }

// weightsFor gives the offset more as its coordinates, each of which gets the noise, grow in number.
func weightsFor(dim int) weights {
	side := 1 / (2 + 2*math.Sqrt(float64(dim)))
	return weights{math.Sqrt(side), math.Sqrt(1 - 2*side), math.Sqrt(side)}
}

// withCount raises the count's weight towards that wanted, at the others' expense.
func (w weights) withCount(wanted float64) weights {
	count := min(max(wanted, w.count), math.Sqrt(0.5))
	rest := math.Sqrt((1 - count*count) / (1 - w.count*w.count))
	return weights{count, rest * w.offset, rest * w.square}
}

func (q *query) Start() *Stage {
	return &Stage{survey: privacy.NewSurvey(q.Dim, q.Config.Start.Rows() == 0)}
}

func (q *query) Size(s *Stage) int {
	switch {
	case !s.survey.IsDone:
		return s.survey.Size()
	case s.isScouting:
		return 2 * q.buckets()
	}
	return s.Words.Rows() * q.width()
}

func (q *query) Share(s *Stage) float64 {
	switch {
	case !s.survey.IsDone:
		return s.survey.Share()
	case s.isScouting:
		return scoutShare
	}
	return s.share
}

func (q *query) Next(s *Stage, e privacy.Estimate) (*Stage, error) {
	switch {
	case !s.survey.IsDone:
		return q.afterSurvey(s, e)
	case s.isScouting:
		words, expected := q.scouted(s.survey, e)
		first, err := q.begin(s.survey, words, expected, e)
		if words.Rows() > 1 {
			first.emphasise(e)
		}
		return first, err
	}
	pass := kmeans.Pass{Cells: q.estimate(s, e)}
	measured := pass.Clone()
	measured.Recentre(s.Words)

	next, plan, rules := *s, s.Plan, q.Rules
	count, distortion := pass.Totals()
	if count == 0 {
		return nil, privacy.Shortage("no cell shows through the noise", "a smaller k")
	}
	if plan.BestPass > 0 {
		pass.Now, pass.Then = distortion/count, s.bestError
		pass.HasNewData = e.Nodes != s.bestNodes // errors can be compared only on the same data
	}
	rules.Iterations = s.lastPass
	if rules.Tolerance > 0 {
		rules.Tolerance = max(rules.Tolerance, q.noiseGain(s, e))
	}
	next.Plan = rules.Next(plan, pass)
	if next.BestPass != plan.BestPass {
		next.bestError, next.bestNodes = distortion/count, e.Nodes
	}
	next.outlook = s.outlook.after(measured, s.survey.Spread)
	if next.Final() {
		return &next, q.judge(&next)
	}
	next.expected = expect(next.Words, measured)
	q.allot(&next, e)
	return &next, nil
}

func (q *query) afterSurvey(s *Stage, e privacy.Estimate) (*Stage, error) {
	survey, err := s.survey.Next(e)
	if err != nil || !survey.IsDone || q.needsScout(survey) {
		return &Stage{survey: survey, isScouting: survey.IsDone}, err
	}
	words := q.Config.Start
	if words.Rows() == 0 {
		words = vec.Matrix{Dim: q.Dim, Floats: survey.Centre}
	}
	share := newCell(survey.Count/float64(words.Rows()), survey.Spread)
	return q.begin(survey, words, slices.Repeat([]cell{share}, words.Rows()), e)
}

// begin gives the stage of the first pass.
func (q *query) begin(survey privacy.Survey, words vec.Matrix, expected []cell, e privacy.Estimate) (*Stage, error) {
	first := &Stage{survey: survey, Plan: kmeans.Plan{Words: words}, expected: expected}
	first.outlook = outlook{vectors: survey.Count, variance: e.Least / e.Left}
	q.allot(first, e)
	return first, q.judge(first)
}
