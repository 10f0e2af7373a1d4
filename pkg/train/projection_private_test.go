package train

import (
	"math"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/pca"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

func pcaOptions(dims int, metric search.Metric, epsilon float64) ProjectionOptions {
	o := ProjectionOptions{Rules: pca.DefaultRules(), Simulation: DefaultSimulation()}
	o.Dims, o.Metric, o.Epsilon = dims, metric, epsilon
	o.Network.Encoded = true
	return o
}

func onThreeNodes(t *testing.T, x vec.Matrix) *Data {
	return dealt(t, table.NewVectors(table.Vector, x), 3, Load)
}

// trueExcess is what the stop rule estimates: see scatter.Split.Excess.
func trueExcess(t *testing.T, data *Data, p *model.Projection) float64 {
	t.Helper()
	exact, err := Projection(data, pcaOptions(p.Axes.Rows(), p.Metric, math.Inf(1)))
	if err != nil {
		t.Fatal(err)
	}
	best := data.Missed(exact)
	return (data.Missed(p) - best) / min(max(best, 0.01), 1-best)
}

// withFarMinority has a first axis that only one vector in 200 shows.
func withFarMinority(rows, dim int) vec.Matrix {
	x := decaying(rows, dim, 0, 1)
	for row := 0; row < rows; row += 200 {
		x.Row(row)[dim-1] += 40
	}
	return x
}

func TestPrivatePCAIsNearTheExactOne(t *testing.T) {
	for name, c := range map[string]struct {
		x      vec.Matrix
		metric search.Metric
		dims   int
	}{
		"l2":             {decaying(20_000, 32, 500, 0.5), search.L2, 8},
		"cosine":         {decaying(20_000, 32, 0.2, 0.5), search.Cosine, 8},
		"dot":            {decaying(20_000, 32, 0.2, 0.5), search.Dot, 4},
		"a far minority": {withFarMinority(20_000, 8), search.L2, 1},
		"long vectors":   {decaying(10_000, 1100, 0.1, 0.7), search.L2, 3},
	} {
		for _, protocol := range TaskProtocols {
			data, o := onThreeNodes(t, c.x), pcaOptions(c.dims, c.metric, PeerEpsilon)
			o.Protocol, o.Network.Loss = protocol, 0.1
			p, err := Projection(data, o)
			if err != nil {
				t.Fatalf("%s, %s: %v", name, protocol, err)
			}
			if excess := trueExcess(t, data, p); excess > 0.05 || math.Abs(p.Kept()+data.Missed(p)-1) > 0.05 {
				t.Errorf("%s, %s: the excess is %g; it claims to keep %g, and misses %g", name, protocol, excess, p.Kept(), data.Missed(p))
			}
			if spent := p.Training; spent.Epsilon != PeerEpsilon || spent.Delta != privacy.Delta {
				t.Errorf("%s, %s: it spent %+v", name, protocol, spent)
			}
		}
	}
}

func TestPrivatePCAPassesOnlyWhereNoiseAddsLittle(t *testing.T) {
	advice, passed, advised := regexp.MustCompile(`--dims (\d+) or fewer`), 0, 0
	for _, rows := range []int{500, 2000, 8000} {
		for _, decay := range []float64{0, 0.5, 1} {
			for _, dims := range []int{2, 12, 36} {
				data := onThreeNodes(t, decaying(rows, 48, 3, decay))
				o := pcaOptions(dims, search.L2, PeerEpsilon)
				p, err := Projection(data, o)
				if err != nil {
					fewer := advice.FindStringSubmatch(err.Error())
					if fewer == nil {
						continue
					}
					advised++
					o.Dims, _ = strconv.Atoi(fewer[1])
					o.Seed++
					if p, err = Projection(data, o); err != nil {
						t.Errorf("%d rows, decay %g: the advised %d axes gave %v", rows, decay, o.Dims, err)
						continue
					}
				}
				passed++
				if excess := trueExcess(t, data, p); excess > 1.2*privacy.MaxExcess {
					t.Errorf("%d rows, decay %g: %d axes passed with an excess of %g", rows, decay, o.Dims, excess)
				}
			}
		}
	}
	if passed < 15 || advised < 5 {
		t.Errorf("%d runs passed, %d of them after advice", passed, advised)
	}
}

func TestPrivatePCAOfFewSignaturesStopsEarly(t *testing.T) {
	for _, c := range []struct{ rows, dim, dims int }{{5, 8192, 128}, {125, 8192, 128}, {125, 8192, 1}, {5, 2, 2}, {125, 512, 512}} {
		rounds, o := 0, pcaOptions(c.dims, search.Cosine, PeerEpsilon)
		o.Progress = func(round int) { rounds = round }
		_, err := Projection(onThreeNodes(t, decaying(c.rows, c.dim, 0, 0.2)), o)
		if err == nil || !strings.Contains(err.Error(), "too little data") || !strings.Contains(err.Error(), "--epsilon inf") || c.dim > 512 && rounds > 1 {
			t.Errorf("%+v: got %v after %d rounds", c, err, rounds)
		}
	}
}

func TestWhiteningDoesNotBlowUpAxesThatNoiseHides(t *testing.T) {
	x, o := decaying(5000, 8, 1, 4), pcaOptions(8, search.L2, PeerEpsilon)
	o.Whitening = 1
	p, err := Projection(onThreeNodes(t, x), o)
	if err != nil {
		t.Fatal(err)
	}
	if p.Rank() != 8 || p.Resolved() < 1 || p.Resolved() > 4 {
		t.Errorf("%d of the variances %g are above the noise", p.Resolved(), p.Variances)
	}
	whitened := linalg.Transposed(p.Project(x))
	for axis := range 8 {
		variance := math.Pow(linalg.Length(whitened.Row(axis)), 2) / 5000
		if variance > 2 || axis == 0 && math.Abs(variance-1) > 0.15 {
			t.Errorf("whitened, axis %d has variance %g", axis, variance)
		}
	}
}

func TestPrivatePCAIsTheSameOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	data, o := onThreeNodes(t, decaying(2000, 1100, 0, 1)), pcaOptions(4, search.Cosine, privacy.MaxEpsilon)
	o.Iterations = 3
	one, err := Projection(data, o)
	runtime.GOMAXPROCS(3)
	if three, _ := Projection(data, o); err != nil || !reflect.DeepEqual(one, three) {
		t.Errorf("the model depends on the number of cores, or %v", err)
	}
}

// A peer takes its own vectors off the mean of all, to find those of a peer that has only one.
func TestAPeersOnlySignatureCannotBeComputed(t *testing.T) {
	const rows, dim = 4000, 16
	x := decaying(rows, dim, 0, 0.5)
	own, secret := x.Slice(1, rows), x.Row(0)
	miss := func(epsilon float64) float64 {
		var parts []Part[*model.Projection]
		var tasks []gossip.Codec
		for node, held := range []vec.Matrix{own, x.Slice(0, 1)} {
			part, err := ProjectionPart(dealt(t, table.NewVectors(table.Vector, held), 1, Load), pcaOptions(4, search.L2, epsilon), 2)
			if err != nil {
				t.Fatal(err)
			}
			parts, tasks = append(parts, part), append(tasks, part.Task(privacy.Seeded(1, node)))
		}
		state := tasks[0].Start()
		for !state.Final() {
			state = tasks[0].Decide(state, []gossip.Report{tasks[0].Measure(state), tasks[1].Measure(state)})
		}
		p, err := parts[0].Model(state, 0)
		if err != nil {
			t.Fatal(err)
		}
		gap := slices.Clone(secret)
		linalg.AddScaled(gap, p.Mean, -rows)
		for row := range own.Rows() {
			linalg.AddScaled(gap, own.Row(row), 1)
		}
		return linalg.Length(gap) / linalg.Length(secret)
	}
	if exact, private := miss(math.Inf(1)), miss(PeerEpsilon); exact > 0.01 || private < 3 {
		t.Errorf("the guess is off by %g of the signature's length without noise, and by %g with it", exact, private)
	}
}

func TestTasksRefuseAnEpsilonOutOfRange(t *testing.T) {
	bags, codebook := bagsAbout(t, 4)
	_, pcaErr := Projection(onThreeNodes(t, decaying(9, 4, 0, 1)), pcaOptions(2, search.L2, -1))
	o := EncoderOptions{Simulation: DefaultSimulation(), Codebook: codebook}
	o.Epsilon = 1e9
	_, encoderErr := Encoder(bags, o)
	for _, err := range []error{pcaErr, encoderErr} {
		if err == nil || !strings.Contains(err.Error(), "epsilon must be") {
			t.Errorf("got %v", err)
		}
	}
}
