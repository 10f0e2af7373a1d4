package private

import (
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/wire"
)

// Stage is a survey until that is done, perhaps a scout, and then a plan.
type Stage struct {
	survey     privacy.Survey
	isScouting bool
	outlook    outlook
	kmeans.Plan
	// lastPass is the iteration at which the budget runs out.
	lastPass int
	// The next pass costs a share of the budget, which should give noise of this variance. It expects a cell for each word.
	share, variance float64
	expected        []cell
	// bestError is the mean one in the pass that gave Best, on so many nodes.
	bestError float64
	bestNodes int
}

// Final implements privacy.Stage.
func (s *Stage) Final() bool { return s.Plan.Final }

// Bounds on the numbers in a stage.
const (
	leastSpread, mostSpread = 1e-30, 1e38
	leastReal, mostReal     = 1e-100, 1e100
	mostNodes               = 1 << 30
)

// Encode implements wire.Message.
func (s *Stage) Encode(e *wire.Encoder) {
	s.survey.Encode(e)
	if !s.survey.IsDone || e.Bool(s.isScouting) {
		return
	}
	(&distributed.State{Plan: s.Plan}).Encode(e)
	if s.Final() {
		return
	}
	e.Float64s(s.outlook.vectors, s.outlook.slope, s.outlook.variance, s.share, s.variance, s.bestError)
	e.Uint(uint64(s.bestNodes))
	e.Uint(uint64(s.lastPass))
	for _, c := range s.expected {
		e.Float32s(c.count, c.spread)
	}
}

func (q *query) DecodeStage(d *wire.Decoder) *Stage {
	s := &Stage{survey: privacy.DecodeSurvey(d, q.Dim)}
	s.isScouting = s.survey.IsDone && d.Bool()
	if !s.survey.IsDone || s.isScouting {
		return s
	}
	s.Plan = q.plans.DecodeState(d).(*distributed.State).Plan
	if s.Final() {
		return s
	}
	s.outlook = outlook{d.Float64(leastReal, mostReal), d.Float64(0, mostReal), d.Float64(leastReal, mostReal)}
	s.share, s.variance, s.bestError = d.Float64(leastReal, 1), d.Float64(leastReal, mostReal), d.Float64(0, mostReal)
	s.bestNodes, s.lastPass = d.Int(mostNodes), d.Int(q.Iterations)
	for range s.Words.Rows() {
		s.expected = append(s.expected, cell{d.Float32(leastSpread/2, mostSpread), d.Float32(leastSpread/2, 2*mostSpread)})
	}
	return s
}

func (q *query) Limits() (sums, bytes int) {
	const perCell, others = 8, 64
	words := 2 * q.K // in a breath
	return max(words*q.width(), 2*q.buckets(), privacy.NewSurvey(q.Dim, false).Size()), privacy.SurveyBytes(q.Dim) + q.plans.MaxMessage() + words*perCell + others
}
