package privacy

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

func TestAccountantAgreesWithPublishedValues(t *testing.T) {
	// Bu, Dong, Long and Su (2020), Figure 4: μ to two decimals, and its ε at δ = 10⁻⁵.
	for _, row := range [][2]float64{{0.35, 1.34}, {1.78, 8.68}} {
		mu, epsilon := row[0], row[1]
		if low, high := deltaOf(mu-0.006, epsilon+0.005), deltaOf(mu+0.006, epsilon-0.005); low > 1e-5 || high < 1e-5 {
			t.Errorf("μ = %g and ε = %g give a δ from %g to %g", mu, epsilon, low, high)
		}
	}
}

// By definition, δ is the most by which any event's chance passes e^ε times its chance on the other data set.
func TestBudgetMeetsTheDefinition(t *testing.T) {
	for _, epsilon := range []float64{MinEpsilon, 0.5, 1, 8, 50, MaxEpsilon} {
		mu := math.Sqrt(Budget(epsilon))
		excess := func(x float64) float64 {
			return distuv.UnitNormal.Prob(x-mu) - math.Exp(epsilon)*distuv.UnitNormal.Prob(x)
		}
		crossing := epsilon/mu + mu/2
		if delta := quad.Fixed(excess, crossing, crossing+12, 400, nil, 0); math.Abs((delta+namesDelta)/Delta-1) > 1e-4 {
			t.Errorf("ε = %g has δ = %g", epsilon, delta)
		}
		if back := Epsilon(mu * mu); math.Abs(back/epsilon-1) > 1e-9 {
			t.Errorf("ε = %g comes back as %g", epsilon, back)
		}
	}
}

// count asks some times for sums that are all 0, at equal shares. Its stages differ by their branch.
type count struct{ rounds, size int }

type counted struct{ left, branch int }

func (c counted) Final() bool { return c.left == 0 }

func (c counted) Encode(e *wire.Encoder) {
	e.Uint(uint64(c.left))
	e.Uint(uint64(c.branch))
}

func (c count) Start() counted                            { return counted{left: c.rounds} }
func (c count) Size(counted) int                          { return c.size }
func (c count) Share(counted) float64                     { return 1 / float64(c.rounds) }
func (c count) Sums(counted) []float64                    { return make([]float64, c.size) }
func (count) Next(s counted, _ Estimate) (counted, error) { return counted{s.left - 1, s.branch}, nil }
func (c count) Limits() (sums, bytes int)                 { return c.size, 20 }
func (count) DecodeStage(d *wire.Decoder) counted         { return counted{d.Int(100), d.Int(100)} }

func TestNoiseIsWhatWasPaidFor(t *testing.T) {
	task := NewTask(count{4, 100_000}, 8, Seeded(1, 0))
	var sums []float64
	for _, steps := range task.Measure(task.Start()).(*report).steps {
		sums = append(sums, float64(steps)/stepsPerUnit)
	}
	if mean, variance := stat.MeanVariance(sums, nil); math.Abs(mean) > 0.02 || math.Abs(variance*Budget(8)/4-1) > 0.02 {
		t.Errorf("the mean is %g, and the variance %g", mean, variance)
	}
	_, account, err := Outcome[counted](gossip.RunAlone(task, nil))
	if spent := Epsilon(account.Cost); err != nil || spent > 8 || spent < 7.999 || account.Rounds != 4 {
		t.Errorf("got %+v, %v", account, err)
	}
}

func TestAnAnswerIsRepeatedForNothing(t *testing.T) {
	ledger := Seeded(1, 0)
	answer := func(l Ledger) []byte {
		task := NewTask(count{4, 50}, 8, l)
		return wire.Marshal(task.Measure(task.Start()))
	}
	first := answer(ledger)
	if !bytes.Equal(first, answer(ledger)) || len(ledger.Charges()) != 1 || bytes.Equal(first, answer(Seeded(1, 1))) {
		t.Errorf("the noise is not the ledger's own, or %v was charged", ledger.Charges())
	}
}

func TestNoRunOfQuestionsPassesTheBudget(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for node := range 50 {
		task := NewTask(count{10, 1}, 8, Seeded(1, node))
		paid, abstentions := 0.0, 0
		for branch := range 60 {
			left := 1 + rng.IntN(10)
			r := task.Measure(&State[counted]{Stage: counted{left, branch}, left: float64(left) / 10, size: 1}).(*report)
			abstentions += r.abstained
			if r.nodes > 0 {
				paid += 1 / r.variance
			}
		}
		if paid > Budget(8) || abstentions == 0 {
			t.Fatalf("answers worth ε = %g were sent, with %d abstentions", Epsilon(paid), abstentions)
		}
	}
}

type unwritable struct{ Ledger }

func (unwritable) Charge(string, float64) error { return errors.New("no room") }

func TestNothingIsSentThatWasNotCharged(t *testing.T) {
	task := NewTask(count{4, 50}, 8, unwritable{Seeded(1, 0)})
	if r := task.Measure(task.Start()).(*report); len(r.steps) > 0 {
		t.Errorf("got %+v", r)
	}
}

func TestSurveyFindsVectorsAtAnyScale(t *testing.T) {
	const rows, dim = 20_000, 8
	for _, c := range []struct{ offset, deviation float64 }{{0, 1}, {0, 1e-9}, {1e12, 1e11}, {3e4, 0.5}, {-7, 30}} {
		rng := rand.New(rand.NewPCG(1, 2))
		data := make([]float32, rows*dim)
		for i := range data {
			data[i] = float32(c.offset + c.deviation*rng.NormFloat64())
		}
		s, spent := NewSurvey(dim, true), 0.0
		for !s.IsDone {
			e := Estimate{Sums: s.Sums(slices.Chunk(slices.Clone(data), dim)), Least: 3 / Budget(8)}
			e.Variance = e.Least / s.Share()
			spent += s.Share()
			for i := range e.Sums {
				e.Sums[i] += math.Sqrt(e.Variance) * rng.NormFloat64()
			}
			var err error
			if s, err = s.Next(e); err != nil {
				t.Fatal(err)
			}
		}
		ratio := s.Spread / (dim * c.deviation * c.deviation)
		if miss := math.Abs(float64(s.Centre[0])-c.offset) / c.deviation; miss > 0.5 || ratio < 0.67 || ratio > 1.5 || math.Abs(s.Count/rows-1) > 0.02 || spent > 0.12 {
			t.Errorf("%+v: got %+v for %g of the budget", c, s, spent)
		}
	}
}

func TestASurveyThatCannotBeClippedToIsRefused(t *testing.T) {
	for reach, isSound := range map[float64]bool{1e-30: true, 1e-90: false} {
		s := NewSurvey(1, true)
		s.isMoving, s.Count, s.Spread, s.Reach = true, 1, 1, reach
		d := wire.NewDecoder(wire.Marshal(s))
		if DecodeSurvey(d, 1); (d.Finish() == nil) != isSound {
			t.Errorf("a reach of %g gave %v", reach, d.Err())
		}
	}
}

func TestARunEndsUnlessMostNodesCanPay(t *testing.T) {
	payer, debtor := NewTask(count{4, 1}, 8, Seeded(1, 0)), NewTask(count{4, 1}, 8, unwritable{Seeded(1, 1)})
	start := payer.Start()
	paid, unpaid := payer.Measure(start), debtor.Measure(start)
	if next := payer.Decide(start, []gossip.Report{paid, paid, unpaid}); next.Final() {
		t.Error("two of three did not go on")
	}
	if _, _, err := Outcome[counted](payer.Decide(start, []gossip.Report{paid, unpaid})); err == nil {
		t.Error("one of two went on")
	}
}
