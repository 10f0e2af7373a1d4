package columns

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/wire"
)

// draw makes one cell of a column: a name, a number or both.
type draw func(rng *rand.Rand, row int) (name string, value float64)

type column struct {
	prepare.Field
	draw draw
}

func numbers(name string, f func(*rand.Rand) float64) column {
	return column{prepare.Field{Name: name, Role: prepare.Number}, func(rng *rand.Rand, _ int) (string, float64) { return "", f(rng) }}
}

func names(name string, role prepare.Role, f func(rng *rand.Rand, row int) any) column {
	return column{prepare.Field{Name: name, Role: role}, func(rng *rand.Rand, row int) (string, float64) {
		value := f(rng, row)
		if number, isNumber := value.(int); isNumber {
			return fmt.Sprint(value), float64(number)
		} else if value == prepare.Missing {
			return prepare.Missing, math.NaN()
		}
		return fmt.Sprint(value), prepare.Word
	}}
}

func generate(count int, all ...column) (Rules, prepare.Rows) {
	rng := rand.New(rand.NewPCG(1, 2))
	rules, rows := Rules{Scale: Standard, FillsMissing: true}, prepare.Rows{}
	for _, c := range all {
		var cells prepare.Cells
		var codes prepare.CodeList[uint32]
		for row := range count {
			name, value := c.draw(rng, row)
			cells.Names, cells.Values, codes = append(cells.Names, name), append(cells.Values, value), append(codes, uint32(row))
		}
		if c.Role != prepare.Number {
			cells.Codes = codes
		}
		rules.Fields, rows[c.Name] = append(rules.Fields, c.Field), cells
	}
	return rules, rows
}

// learn deals the rows out in runs, and gives the recipe and all that the nodes sent, which must pass a real peer's checks.
func learn(t *testing.T, rules Rules, rows prepare.Rows, nodes int, epsilon float64) (recipe *prepare.Recipe, remarks string, sent []byte) {
	t.Helper()
	tasks := make([]gossip.Codec, nodes)
	for node := range tasks {
		var own []int
		for row := node * rows.Len() / nodes; row < (node+1)*rows.Len()/nodes; row++ {
			own = append(own, row)
		}
		shard := Shard{rows.Take(own)}
		tasks[node] = rules.Task(shard)
		if epsilon > 0 {
			tasks[node] = privacy.NewTask(rules.Query(shard), epsilon, privacy.Seeded(1, node))
		}
	}
	overWire := func(m wire.Message, decode func(*wire.Decoder)) {
		message := wire.Marshal(m)
		sent = append(sent, message...)
		d := wire.NewDecoder(message)
		if decode(d); d.Finish() != nil || len(message) > tasks[0].MaxMessage() {
			t.Fatalf("a message of %d bytes was refused: %v", len(message), d.Finish())
		}
	}
	state := tasks[0].Start()
	for !state.Final() {
		var reports []gossip.Report
		for _, task := range tasks {
			overWire(task.Measure(state), func(d *wire.Decoder) { reports = append(reports, task.DecodeReport(d)) })
		}
		overWire(tasks[0].Decide(state, reports), func(d *wire.Decoder) { state = tasks[0].DecodeState(d) })
	}
	findings, isExact := state.(*Findings)
	if !isExact {
		findings = state.(*privacy.State[*Findings]).Stage
	}
	recipe, all, err := rules.Recipe(findings)
	if err != nil {
		return nil, err.Error(), sent
	}
	return recipe, strings.Join(all, "\n"), sent
}

var awkwardNumbers = []column{
	numbers("age", func(rng *rand.Rand) float64 { return float64(17 + rng.IntN(70)) }),
	numbers("seconds", func(rng *rand.Rand) float64 { return 1.7e9 + 60*rng.NormFloat64() }),
	numbers("tiny", func(rng *rand.Rand) float64 { return -3e-9 * rng.ExpFloat64() }),
	numbers("huge", func(rng *rand.Rand) float64 { return 1.7e18 + 1e15*rng.Float64() }),
	numbers("flag", func(rng *rand.Rand) float64 { return float64(min(1, rng.IntN(5))) }),
	numbers("mostly 0", func(rng *rand.Rand) float64 { return float64(rng.IntN(10)/9) * 1000 * rng.ExpFloat64() }),
	numbers("gaps", func(rng *rand.Rand) float64 { return []float64{math.NaN(), 5, 6, 9}[rng.IntN(4)] }),
}

func present(cells prepare.Cells) []float64 {
	return slices.DeleteFunc(slices.Clone(cells.Values), math.IsNaN)
}

func TestMeansAndSpreadsAreThoseOfAllRows(t *testing.T) {
	rules, rows := generate(30_000, awkwardNumbers...)
	for _, c := range []struct {
		nodes              int
		epsilon, tolerance float64
	}{{1, 0, 1e-6}, {70, 0, 1e-6}, {3, 8, 0.12}} {
		recipe, remarks, _ := learn(t, rules, rows, c.nodes, c.epsilon)
		if remarks != "" {
			t.Fatal(remarks)
		}
		for _, got := range recipe.Columns {
			mean, deviation := stat.PopMeanStdDev(present(rows[got.Name]), nil)
			if math.Abs(got.Centre-mean) > c.tolerance*deviation || math.Abs(got.Scale/deviation-1) > c.tolerance {
				t.Errorf("%+v: got %+v, want %g and %g", c, got, mean, deviation)
			}
		}
	}
}

func TestRangesAreThoseOfAllRows(t *testing.T) {
	rules, rows := generate(30_000, awkwardNumbers[0], awkwardNumbers[3], awkwardNumbers[4])
	rules.Scale = Range
	for epsilon, tolerance := range map[float64]float64{0: 0, 8: 0.25} {
		recipe, _, _ := learn(t, rules, rows, 3, epsilon)
		for _, got := range recipe.Columns {
			low, high := floats.Min(rows[got.Name].Values), floats.Max(rows[got.Name].Values)
			if width := high - low; math.Abs(got.Centre-low) > tolerance*width || math.Abs(got.Scale-width) > tolerance*width {
				t.Errorf("ε = %g: got %+v, want %g to %g", epsilon, got, low, high)
			}
		}
	}
}

var mixedColumns = []column{
	names("town", prepare.Text, func(rng *rand.Rand, row int) any {
		if row%3000 == 7 {
			return "Hamlet"
		}
		return []string{"Oslo", "Bern", prepare.Missing}[rng.IntN(3)]
	}),
	names("person", prepare.Text, func(_ *rand.Rand, row int) any { return fmt.Sprint("Person ", row) }),
	names("level", prepare.Code, func(rng *rand.Rand, _ int) any { return 8 + rng.IntN(3) }),
	names("salary", prepare.Code, func(rng *rand.Rand, _ int) any { return rng.IntN(1e6) }),
	numbers("year", func(*rand.Rand) float64 { return 1990 }),
}

func TestWhatCountsAsACategory(t *testing.T) {
	for _, c := range []struct {
		rows, nodes int
		epsilon     float64
		want        string
		hidden      []string
	}{
		{600, 200, 0, "town=? town=Bern town=Hamlet town=Oslo level=8 level=9 level=10 salary year", []string{"Person"}},
		{9000, 3, 0, "town=? town=Bern town=Hamlet town=Oslo level=8 level=9 level=10 salary year", []string{"Person"}},
		{9000, 3, 8, "town=? town=Bern town=Oslo level=8 level=9 level=10 salary", []string{"Person", "Hamlet"}},
	} {
		rules, rows := generate(c.rows, mixedColumns...)
		recipe, remarks, sent := learn(t, rules, rows, c.nodes, c.epsilon)
		if got := strings.Join(recipe.Coordinates(), " "); got != c.want || !strings.Contains(remarks, `"person"`) {
			t.Errorf("%+v: got %s, and %s", c, got, remarks)
		}
		for _, name := range c.hidden {
			if bytes.Contains(sent, []byte(name)) {
				t.Errorf("%+v: %s was sent", c, name)
			}
		}
		rules.Fields[1].Role = prepare.Category
		if recipe, cause, _ := learn(t, rules, rows, c.nodes, c.epsilon); recipe != nil || !strings.Contains(cause, `"person" is not a category`) {
			t.Errorf("%+v: as a category, got %s", c, cause)
		}
	}
}

func TestOneRowMovesTheSumsAndNamesByAtMostOne(t *testing.T) {
	rules, rows := generate(3000, append(mixedColumns, awkwardNumbers...)...)
	task := privacy.NewTask(rules.Query(Shard{rows}), 8, privacy.Seeded(1, 1))
	for state := task.Start(); !state.Final(); state = task.Decide(state, []gossip.Report{task.Measure(state)}) {
		stage, longest := state.(*privacy.State[*Findings]).Stage, 0.0
		for _, value := range []float64{0, 1, -1, 0.5, 0.9999, 1e-300, 1990, -1e30, 1e200, math.Inf(1), math.NaN()} {
			row := prepare.Rows{}
			for _, field := range rules.Fields {
				row[field.Name] = prepare.Cells{Codes: prepare.CodeList[uint8]{0}, Names: []string{"new"}, Values: []float64{value + stage.columns[len(row)].mean}}
			}
			alone := &query{rules, Shard{row}} // the sums of several rows are those of each, added up
			counts, weight := alone.Names(stage)
			longest = max(longest, math.Hypot(floats.Norm(alone.Sums(stage), 2), weight*math.Sqrt(float64(len(counts)))))
		}
		if longest < 0.95 || longest > 1+1e-6 {
			t.Errorf("round %d: a row has a length of up to %g", stage.rounds, longest)
		}
	}
}
