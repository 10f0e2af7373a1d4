package train

import (
	"reflect"
	"testing"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/vec"
)

// largeJob is just large enough to warm up on samples, and to leap.
func largeJob(t *testing.T) (*Data, Options) {
	t.Helper()
	return mixtures(t, 20, 10_000, 32, 25), options(Lean, 48)
}

func TestALargeJobSurvivesTheWireAndLearnsAsWellInFewerPasses(t *testing.T) {
	data, o := largeJob(t)
	hurried, score := trained(t, data, o)
	o.Network.Encoded = false
	if plain, _ := trained(t, data, o); !reflect.DeepEqual(plain.Codebooks, hurried.Codebooks) {
		t.Error("the wire changed the codebook")
	}
	o.Hurry = false
	thorough, want := trained(t, data, o)
	if score.MQE() > 1.01*want.MQE() || hurried.Training.Iterations >= thorough.Training.Iterations {
		t.Errorf("mqe %g after %d passes, against %g after %d", score.MQE(), hurried.Training.Iterations, want.MQE(), thorough.Training.Iterations)
	}
}

func TestALargeJobCountsEveryLiveNodeThroughFaults(t *testing.T) {
	data, o := largeJob(t)
	_, want := trained(t, data, o)
	for name, c := range map[string]Conditions{
		"lost and repeated": {Loss: 0.2, Duplicate: 0.2},
		"late":              {Late: 0.3},
		"slow":              {Slow: 0.2, Slowness: 100},
		"cut off":           {Partition: 0.3, PartitionTicks: 300},
	} {
		o.Network = c
		o.Network.Encoded = true
		m, score := trained(t, data, o)
		if !m.Agreed() || m.Training.LeftOut > 0 || score.MQE() > 1.03*want.MQE() {
			t.Errorf("%s: %d codebooks that leave out %g, mqe %g against %g", name, len(m.Codebooks), m.Training.LeftOut, score.MQE(), want.MQE())
		}
	}
}

func TestASampleDoesNotStandInForASlowNode(t *testing.T) {
	const large, few = 4, 5
	data, o := mixtures(t, 2*large, 50_000, 32, 25), options(Lean, 48)
	for i := large; i < len(data.Shards); i++ {
		data.Shards[i] = vec.Blocks{data.Shards[i][0].Slice(0, few)}
	}
	o.Network.Slow, o.Network.Slowness = 0.15, 1000
	o.Iterations = 2
	for o.Seed = 1; o.Seed <= 4; o.Seed++ {
		m, _ := trained(t, data, o)
		if count, _ := m.Codebooks[0].Totals(); int(count) != data.all().Rows() {
			t.Errorf("seed %d: the codebook rests on %g vectors of %d", o.Seed, count, data.all().Rows())
		}
	}
}

func TestATraceLeavesOutTheWarmUp(t *testing.T) {
	data, o := largeJob(t)
	o.Protocol, o.Trace = Central, true
	m, trace, err := Codebook(data, o)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := trace.ReadAll()
	if err != nil || rows.Rows() != m.Training.Iterations {
		t.Errorf("%d rows for %d iterations (%v)", rows.Rows(), m.Training.Iterations, err)
	}
}

func TestAPeerWarmsUpOnALargeJob(t *testing.T) {
	data, o := largeJob(t)
	part, err := CodebookPart(data, o, 1)
	if err != nil {
		t.Fatal(err)
	}
	m, err := part.Model(gossip.RunAlone(part.Task(privacy.Seeded(o.Seed, 0)), nil), 0)
	if err != nil {
		t.Fatal(err)
	}
	_, want := trained(t, data, o)
	if got := data.MeanError(m); got > 1.03*want.MQE() {
		t.Errorf("mqe %g, and %g in a simulation", got, want.MQE())
	}
}
