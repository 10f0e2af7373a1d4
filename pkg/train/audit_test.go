package train

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/kmeans/private"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// An eavesdropper here knows every vector of a node but one, and sees each report that it makes, even those
// that are merged or never sent. All else that it sends is made of those and of other nodes' messages.

type answer struct {
	state gossip.State
	bytes []byte
}

type overheard struct {
	gossip.Codec
	answers *[]answer
}

func (o overheard) Measure(state gossip.State) gossip.Report {
	report := o.Codec.Measure(state)
	*o.answers = append(*o.answers, answer{state, wire.Marshal(report)})
	return report
}

// overhear runs a job on the simulated network, and gives the first node's answers.
func overhear(t *testing.T, data *Data, o Options, tasks newTask) (answers []answer) {
	each := o.simulated(tasks, data, o.Seed)
	o.Network.Encoded = false
	_, _, err := o.runTask(data, job{func(holder int) gossip.Codec {
		if holder == 0 {
			return overheard{each(holder), &answers}
		}
		return each(holder)
	}, 10, 0, o.Seed})
	if err != nil {
		t.Fatal(err)
	}
	return answers
}

// neighbours are two data sets, of which the second has one more vector on its first node, far from all others.
func neighbours(t *testing.T) [2]*Data {
	without, with := mixtures(t, 2, 1200, 2, 20), mixtures(t, 2, 1200, 2, 20)
	with.Shards[0] = append(with.Shards[0], vec.Matrix{Dim: 2, Floats: []float32{5000, -3000}})
	return [2]*Data{without, with}
}

// evidence is the log of how much likelier some answers are with the vector than without, by which no test can be bettered.
func evidence(answers []answer, queries [2]privacy.Query[*private.Stage]) (sum float64) {
	for _, a := range answers {
		stage := a.state.(*privacy.State[*private.Stage]).Stage
		without, with := queries[0].Sums(stage), queries[1].Sums(stage)
		d := wire.NewDecoder(a.bytes)
		_, _ = d.Uint(), d.Uint()
		variance, _ := d.Float64(0, 1e30), d.Float64(0, 1e30)
		for i := range d.Uint() {
			folded := int64(d.Uint())
			seen := float64(folded>>1^-(folded&1)) / 16
			sum += (with[i] - without[i]) * (seen - (with[i]+without[i])/2) / variance
		}
	}
	return sum
}

func TestAnEavesdropperLearnsNoMoreThanTheBudgetAllows(t *testing.T) {
	runs := 400
	if testing.Short() {
		runs = 100
	}
	sets, o := neighbours(t), options(Lean, 2)
	config := private.Config{Rules: o.Rules, Dim: 2}
	queries := [2]privacy.Query[*private.Stage]{config.Query(sets[0].Shards[0]), config.Query(sets[1].Shards[0])}
	for _, epsilon := range []float64{1, PeerEpsilon} {
		o.Epsilon, o.Iterations = epsilon, 3
		var scores [2][]float64
		for run := range 2 * runs {
			o.Seed = uint64(run)
			o.Network.Loss = 0.2 * float64(run/2%2) // which brings retries
			scores[run%2] = append(scores[run%2], evidence(overhear(t, sets[run%2], o, o.privateTasks(sets[0])), queries))
		}
		// At a given share of false alarms, the budget bounds the share of true ones. The slack is 3.5 standard errors.
		mu, slack := math.Sqrt(privacy.Budget(epsilon)), 3.5*math.Sqrt(0.5/float64(runs))
		slices.Sort(scores[0])
		for _, falseAlarms := range []float64{0.1, 0.25, 0.5} {
			threshold := scores[0][int((1-falseAlarms)*float64(runs))]
			caught := float64(len(slices.DeleteFunc(slices.Clone(scores[1]), func(score float64) bool { return score <= threshold }))) / float64(runs)
			allowed := distuv.UnitNormal.CDF(distuv.UnitNormal.Quantile(falseAlarms) + mu)
			t.Logf("ε = %g: %.0f%% false alarms catch %.0f%%, and may catch %.0f%%", epsilon, 100*falseAlarms, 100*caught, 100*allowed)
			// That it comes near the bound shows that the test is sharp.
			if caught > allowed+slack || caught < allowed-2*slack {
				t.Fail()
			}
		}
	}
}

func TestAnEavesdropperTellsExactRunsApart(t *testing.T) {
	sets, o := neighbours(t), options(Lean, 2)
	o.Iterations = 3
	tasks := exactTasks(func(vectors vec.Blocks) gossip.Codec {
		return distributed.NewTask(distributed.Site{Config: o.Config, Vectors: vectors, Dim: 2, Nodes: 2}, true)
	})
	for run := range 20 {
		o.Seed = uint64(run)
		first := overhear(t, sets[run%2], o, tasks)[0]
		if isWith := bytes.Equal(first.bytes, wire.Marshal(tasks(sets[1].Shards[0], nil).Measure(first.state))); isWith != (run%2 == 1) {
			t.Errorf("run %d was taken for the other data set", run)
		}
	}
}
