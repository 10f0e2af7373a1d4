package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/kmeans/private"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

func privateOptions(k int) Options {
	o := options(Lean, k)
	o.Epsilon = PeerEpsilon
	return o
}

func TestOneVectorMovesACodebooksSumsByAtMostOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, dim := range []int{1, 3, 9, 40} {
		data, o := mixtures(t, 2, 2000, dim, 5), privateOptions(5)
		if dim == 9 {
			data = withFarGroup(t, dim)
		}
		o.Iterations = 12
		if dim == 3 {
			o.Start = model.OfWords(data.all().Joined().Slice(0, 5))
		}
		config := private.Config{Rules: o.Rules, Dim: dim, Start: o.site(data, 1, nil).Start}
		longest := 0.0
		for _, a := range overhear(t, data, o, o.privateTasks(data)) {
			stage := a.state.(*privacy.State[*private.Stage]).Stage
			for _, scale := range []float64{0, 1e-20, 1, 50, 1e4, vec.MaxMagnitude} {
				extra := vec.Matrix{Dim: dim}
				for range dim {
					extra.Floats = append(extra.Floats, float32(scale*(2*rng.Float64()-1)))
				}
				more := slices.Concat(vec.Blocks{extra}, data.Shards[0])
				longest = max(longest, floats.Distance(config.Query(data.Shards[0]).Sums(stage), config.Query(more).Sums(stage), 2))
			}
		}
		if !(math.Abs(longest-1) < 1e-5) {
			t.Errorf("dimension %d: the sums moved by up to %g", dim, longest)
		}
	}
}

func TestAPrivateCodebookIsNearlyAsGoodOnPlentyOfData(t *testing.T) {
	for _, c := range []struct {
		dim            int
		offset, factor float32
	}{{2, 0, 1}, {16, 0, 1e-6}, {64, 0, 1e9}, {16, 1e5, 1}} {
		data, o := mixtures(t, 4, 5000, c.dim, 8), privateOptions(8)
		for _, block := range data.all() {
			for i, x := range block.Floats {
				block.Floats[i] = c.offset + c.factor*x
			}
		}
		o.Iterations = 40
		m, score := trained(t, data, o)
		_, central := trained(t, data, options(Central, 8))
		count, distortion := m.Codebooks[0].Totals()
		if score.MQE() > 1.05*central.MQE() || math.Abs(count/20_000-1) > 0.02 || math.Abs(distortion/count/score.MQE()-1) > 0.15 {
			t.Errorf("%+v: mqe is %g, by its own cells %g on %g vectors, and centrally %g", c, score.MQE(), distortion/count, count, central.MQE())
		}
		if spent := m.Training.Epsilon; spent <= 1 || spent > PeerEpsilon {
			t.Errorf("%+v: it spent %g", c, spent)
		}
	}
}

func TestPrivateNodesAgreeWithinTheBudgetThroughFaults(t *testing.T) {
	data, o := mixtures(t, 10, 2000, 8, 20), privateOptions(6)
	o.Iterations = 15
	_, central := trained(t, data, options(Central, 6))
	for o.Seed = 1; o.Seed <= 20; o.Seed++ {
		o.Network = Conditions{Loss: 0.2, Crash: 0.2, Partition: 0.3 * float64(o.Seed%2), PartitionTicks: 300, Encoded: true}
		m, score := trained(t, data, o) // which fails unless they agree
		if survivors, _ := score.LocalMQE(); m.Training.Epsilon > PeerEpsilon || survivors > 1.15*central.MQE() {
			t.Errorf("seed %d: it spent %g on an mqe of %g, against %g", o.Seed, m.Training.Epsilon, survivors, central.MQE())
		}
	}
}

func TestAPrivateRunOnTooLittleDataSaysWhatWouldWork(t *testing.T) {
	// Some are refused at once, some after passes that show little but noise, and some by a small margin.
	for _, c := range []struct{ dim, rows, k int }{{1, 2000, 500}, {2, 2000, 500}, {2, 2000, 70}, {2, 700, 100}, {32, 2000, 100}, {128, 2000, 500}} {
		data := mixtures(t, 3, c.rows, c.dim, 15)
		for o := privateOptions(c.k); o.Seed <= 3; o.Seed++ {
			o.K = c.k
			_, _, err := Codebook(data, o)
			advice := regexp.MustCompile(`-k (\d+) or less.*--epsilon inf`).FindStringSubmatch(fmt.Sprint(err))
			if advice == nil {
				t.Fatalf("%+v, seed %d: got %v", c, o.Seed, err)
			}
			o.K, _ = strconv.Atoi(advice[1])
			_, score := trained(t, data, o)
			if _, central := trained(t, data, options(Central, o.K)); score.MQE() > (1+privacy.MaxExcess)*central.MQE() {
				t.Errorf("%+v, seed %d: %d words have an mqe of %g, against %g", c, o.Seed, o.K, score.MQE(), central.MQE())
			}
			// Real peers draw other noise each time, so the advice must have room to spare.
			o.K += o.K / 8
			if _, _, err := Codebook(data, o); err != nil {
				t.Errorf("%+v, seed %d: the advice of %s words is close to the limit: %v", c, o.Seed, advice[1], err)
			}
		}
	}
	if _, _, err := Codebook(mixtures(t, 3, 2, 4, 15), privateOptions(1)); err == nil {
		t.Error("six vectors gave a codebook")
	}
}

func TestEqualVectorsGiveAPrivateCodebook(t *testing.T) {
	data := mixtures(t, 3, 3000, 2, 1)
	for _, block := range data.all() {
		for i := range block.Floats {
			block.Floats[i] = float32(7 + 10*(i/2%2))
		}
	}
	if _, score := trained(t, data, privateOptions(2)); score.MQE() > 0.01 {
		t.Errorf("mqe is %g", score.MQE())
	}
}

func TestSamePrivateCodebookOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	data, o := mixtures(t, 4, 3000, 16, 10), privateOptions(8)
	o.Iterations = 10
	one, _ := trained(t, data, o)
	runtime.GOMAXPROCS(5)
	if five, _ := trained(t, data, o); !reflect.DeepEqual(one, five) {
		t.Error("the codebooks differ")
	}
}

func TestMeanErrorIsAboutTheOrigin(t *testing.T) {
	data, o := mixtures(t, 2, 100, 2, 5), options(Central, 2)
	if err := data.recentre([]float64{-1000, 500}); err != nil {
		t.Fatal(err)
	}
	m, _ := trained(t, data, o)
	if count, distortion := m.Codebooks[0].Totals(); math.Abs(data.MeanError(m)*count/distortion-1) > 0.01 {
		t.Errorf("got %g, want %g", data.MeanError(m), distortion/count)
	}
}

func TestAPrivateRunHasATrace(t *testing.T) {
	for _, protocol := range TaskProtocols {
		o := privateOptions(4)
		o.Protocol, o.Iterations, o.Tolerance, o.Trace = protocol, 5, 0, true
		_, trace, err := Codebook(mixtures(t, 3, 2000, 2, 5), o)
		if err != nil {
			t.Fatal(err)
		}
		rows, _ := trace.ReadAll()
		if iterations, _ := table.Numbers[float64](rows.Column("iteration")); !slices.Equal(iterations, []float64{1, 2, 3, 4, 5}) {
			t.Errorf("%s: the iterations are %v", protocol, iterations)
		}
	}
}

// withFarGroup has one vector in 200 far out on an axis, where it makes a sixth of the error.
func withFarGroup(t *testing.T, dim int) *Data {
	rng := rand.New(rand.NewPCG(1, 2))
	x := vec.Matrix{Dim: dim, Floats: make([]float32, 30_000*dim)}
	for row := range x.Rows() {
		for j := range 8 {
			x.Row(row)[j] = float32(rng.NormFloat64())
		}
		if row%200 == 0 {
			x.Row(row)[dim-1] = -16
		}
	}
	return onThreeNodes(t, x)
}

func TestASmallFarGroupGetsAPrivateWord(t *testing.T) {
	data, o := withFarGroup(t, 64), privateOptions(6)
	_, central := trained(t, data, options(Central, 6))
	for o.Seed = 1; o.Seed <= 4; o.Seed++ {
		if _, score := trained(t, data, o); score.MQE() > 1.05*central.MQE() {
			t.Errorf("seed %d: mqe is %g, against %g", o.Seed, score.MQE(), central.MQE())
		}
	}
}
