package train

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gossipdex/internal/batch"
	"gossipdex/internal/random"
	"gossipdex/internal/sim"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/search"
	"gossipdex/pkg/train/columns"
)

// person is a row of a mixed table. Its height may be NaN.
type person struct {
	height, income float64
	town           string
}

var towns = []string{"?", "Bern", "Oslo", "Rome"}

// people has three kinds. A node's number shifts its incomes, so that no node could scale them alone.
func people(node, rows int) (all []person) {
	rng := random.New(1, "people", node)
	for range rows {
		kind := rng.IntN(3)
		p := person{1.5 + 0.2*float64(kind) + 0.02*rng.NormFloat64(), math.Round(3e4*float64(kind) + 500*float64(node) + 2e3*rng.Float64()), towns[kind+1]}
		if rng.IntN(20) == 0 {
			p.height, p.town = math.NaN(), "?"
		}
		all = append(all, p)
	}
	return all
}

// rawPeople reads the rows of some nodes, and one of them is from a hamlet if that is not empty.
func rawPeople(t *testing.T, nodes []int, rows int, hamlet string) *Data {
	t.Helper()
	text := bytes.NewBufferString("node,height,income,town\n")
	for _, node := range nodes {
		for _, p := range people(node, rows) {
			fmt.Fprintf(text, "%d,%s,%g,%s\n", node, strings.Replace(fmt.Sprint(p.height), "NaN", "NA", 1), p.income, p.town)
		}
	}
	if hamlet != "" {
		fmt.Fprintf(text, "%d,1.5,1000,%s\n", nodes[0], hamlet)
	}
	return loadText(t, text.String(), ingest.TextCategories)
}

// plainlyPrepared standardises and one-hot encodes all rows in one place.
func plainlyPrepared(all []person) (vectors []float64) {
	heights := slices.DeleteFunc(batch.Map(all, func(p person) float64 { return p.height }), math.IsNaN)
	meanHeight, heightSpread := stat.PopMeanStdDev(heights, nil)
	meanIncome, incomeSpread := stat.PopMeanStdDev(batch.Map(all, func(p person) float64 { return p.income }), nil)
	for _, p := range all {
		vector := make([]float64, 2+len(towns))
		if !math.IsNaN(p.height) {
			vector[0] = (p.height - meanHeight) / heightSpread
		}
		vector[1] = (p.income - meanIncome) / incomeSpread
		vector[2+slices.Index(towns, p.town)] = 1
		vectors = append(vectors, vector...)
	}
	return vectors
}

func TestANetworkPreparesItsRowsAsOneMachineWould(t *testing.T) {
	const nodes, rows = 12, 40
	var all []person
	for node := range nodes {
		all = append(all, people(node, rows)...)
	}
	for _, protocol := range []*Protocol{Lean, Central, Paper} {
		data, o := rawPeople(t, batch.Range(nodes), rows, ""), options(protocol, 3)
		o.Network.Loss, o.Network.Duplicate, o.Network.Late = 0.2, 0.1, 0.2
		m, _ := trained(t, data, o)
		if gap := floats.Distance(data.all().Joined().Plus(nil), plainlyPrepared(all), math.Inf(1)); gap > 1e-6 || m.Recipe == nil {
			t.Errorf("%s: the vectors are off by up to %g", protocol, gap)
		}
	}
}

// runPeers drives the tasks of real peers on a simulated network. It gives the live ones' models, and all that was sent.
func runPeers(t *testing.T, o Options, nodes, rows int) (models []*model.Model, sent []byte) {
	t.Helper()
	network := sim.New(nodes, o.Network, Lean.Ticks(8, 0, nodes), o.Seed)
	var parts []Part[*model.Model]
	var trees []gossip.Node
	for i := range nodes {
		part, err := CodebookPart(rawPeople(t, []int{i}, rows, "Hamlet"), o, nodes)
		if err != nil {
			t.Fatal(err)
		}
		task := part.Task(privacy.Seeded(o.Seed, i))
		tapped := wirePort{network.Port(i), task, func(b []byte) []byte {
			sent = append(sent, b...)
			return b
		}}
		port := gossip.Encoded{Port: tapped, Codec: task, Refuse: func(err error) { t.Error(err) }}
		config := gossip.Config{ID: uint32(i + 1), Port: port, Task: task, Adopted: func(gossip.State) {}, MayLeave: true}
		parts, trees = append(parts, part), append(trees, gossip.NewElectedTree(config, nodes, rand.New(rand.NewPCG(o.Seed, uint64(i)))))
	}
	for i, hasCrashed := range network.Run(trees).Crashed {
		if hasCrashed {
			continue
		}
		m, err := parts[i].Model(trees[i].(*gossip.ElectedTree).State(), 0)
		if err != nil {
			t.Fatalf("seed %d: %v", o.Seed, err)
		}
		if mqe := parts[i].Data.MeanError(m); mqe > 0.3 { // of 2.7 about the mean
			t.Errorf("seed %d: node %d has an mqe of %g", o.Seed, i, mqe)
		}
		models = append(models, m)
	}
	return models, sent
}

func TestPeersLearnARecipeAndACodebookThroughFaults(t *testing.T) {
	for seed := range uint64(12) {
		o := options(Lean, 3)
		o.Seed, o.Iterations = seed, 30
		o.Network = Conditions{Loss: 0.2, Duplicate: 0.1, Crash: 0.2, Late: 0.2, Partition: 0.3 * float64(seed/2%2), PartitionTicks: 300}
		if seed%2 == 0 {
			o.Epsilon = PeerEpsilon
		}
		models, sent := runPeers(t, o, 7, 1500)
		if slices.ContainsFunc(models, func(m *model.Model) bool { return !reflect.DeepEqual(m, models[0]) }) {
			t.Errorf("seed %d: the models differ", seed)
		}
		if spent := models[0].Training.Epsilon; spent > PeerEpsilon || (spent > 0) != o.IsPrivate() {
			t.Errorf("seed %d: it spent %g", seed, spent)
		}
		if !bytes.Contains(sent, []byte("Oslo")) || bytes.Contains(sent, []byte("Hamlet")) == o.IsPrivate() {
			t.Errorf("seed %d: the wrong names were sent", seed)
		}
	}
}

func TestARecipeIsChargedToTheBudgetOfItsModel(t *testing.T) {
	o := pcaOptions(2, "", PeerEpsilon)
	data := rawPeople(t, []int{0, 1, 2}, 5000, "")
	p, err := Projection(data, o)
	if err != nil {
		t.Fatal(err)
	}
	for node, ledger := range data.ledgers {
		spent := privacy.Epsilon(floats.Sum(slices.Collect(maps.Values(ledger.Charges()))))
		if data.recipeCost.Epsilon < 1 || spent > PeerEpsilon || math.Abs(p.Training.Epsilon-spent) > 0.002 {
			t.Errorf("node %d spent %g, of which %g on the recipe, and the model says %g", node, spent, data.recipeCost.Epsilon, p.Training.Epsilon)
		}
	}
	if missed := data.Missed(p); missed > 0.2 || p.Metric != search.L2 {
		t.Errorf("under %s, the axes miss %g", p.Metric, missed)
	}
}

func loadText(t *testing.T, text string, categories ...string) *Data {
	t.Helper()
	in, err := ingest.Read("people.csv", strings.NewReader(text), ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	layout, err := ingest.FindFields(in, ingest.Options{}, categories)
	if err != nil {
		t.Fatal(err)
	}
	data, err := LoadRaw(in, layout, Preparation{Scale: columns.Standard, FillsMissing: true}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestACodeAmongNumbersIsQuotedInTheError(t *testing.T) {
	_, _, err := Codebook(loadText(t, "x,zip\n1,10001\n2,94110\n3,00501\n"), options(Central, 2))
	if want := `line 4: column "zip" holds "00501", which is not a plain number`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
