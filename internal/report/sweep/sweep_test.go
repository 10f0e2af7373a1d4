package sweep

import (
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

var figures = Catalogue{
	{Name: "map", Better: Higher}, {Name: "mqe", Better: Lower}, {Name: "pmm", Better: Lower, Noise: 1e-5},
	{Name: "rec", Better: Lower, Noise: 1e-9}, {Name: "iterations"}, {Name: "hops", Better: Lower},
	{Name: "messages", Better: Lower, Beside: "hops"}, {Name: "queries", Better: Equal},
}

func open(t *testing.T, text string) table.Table {
	t.Helper()
	opened, err := ingest.Read("test", strings.NewReader(text), ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func read(t *testing.T, text string) []Row {
	t.Helper()
	rows, err := figures.Read(open(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func verdicts(o Outcome) []string {
	var all []string
	for _, c := range o.Changes {
		all = append(all, string(c.Verdict)+" "+c.Figure)
	}
	return all
}

func TestCheckAgainstEarlierRun(t *testing.T) {
	for _, c := range []struct{ name, earlier, now, want string }{
		{"within tolerance", `{"map":0.5}`, `{"map":0.496}`, ""},
		{"higher is better", `{"map":0.5}`, `{"map":0.49}`, "regressed map"},
		{"lower is better", `{"mqe":10,"hops":5}`, `{"mqe":11,"hops":4}`, "regressed mqe,improved hops"},
		{"from zero", `{"pmm":0,"rec":1e-14}`, `{"pmm":0.01,"rec":1e-12}`, "regressed pmm"},
		{"other data", `{"map":0.5,"queries":500}`, `{"map":0.5,"queries":501}`, "regressed queries"},
		{"not judged", `{"mqe":1,"iterations":5}`, `{"mqe":1,"iterations":9}`, "moved iterations"},
		{"null", `{"map":0.5,"queries":2}`, `{"map":null,"queries":2}`, "missing map"},
		{"not a number", `{"map":0.5}`, `{"map":"NaN"}`, "regressed map"},
		{"other settings", `{"map":0.5,"k":8}`, `{"map":0.5,"k":16}`, "missing map"},
		{"spelling and order", "k,map\n8,0.5\n16,0.6\n", `{"k":16.0,"map":0.6}` + "\n" + `{"k":8,"map":0.5}`, ""},
		{"M is a setting", `{"mqe":1,"messages":5}`, `{"mqe":1,"messages":2}`, "missing mqe"},
		{"a search's messages are not", `{"hops":1,"messages":5}`, `{"hops":1,"messages":6}`, "regressed messages"},
		{"a new setting", `{"map":0.5}`, `{"map":0.1,"slow":0.2}` + "\n" + `{"map":0.5}`, ""},
		{"repeats", "map\n0.5\n0.5\n", "map\n0.5\n", "missing map"},
		{"ignored", `{"map":0.5,"commit":"a"}`, `{"map":0.5,"commit":"b"}`, ""},
	} {
		outcome := figures.Compare(read(t, c.earlier), read(t, c.now), Comparison{Tolerance: 0.01, Ignore: []string{"commit"}})
		if got := strings.Join(verdicts(outcome), ","); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCheckBounds(t *testing.T) {
	bounds, err := ReadBounds(open(t, "figure,min,max,k,note\nmap,0.5,,8,why\nmap,,0.7,,\nmap,0,1,32,\nmqe,0,1,,\n"))
	if err != nil {
		t.Fatal(err)
	}
	outcome := figures.CheckBounds(bounds, read(t, "k,seed,map\n8,1,0.5\n8,2,0.4\n16,1,0.8\n"))
	want := []Change{
		{Regressed, "map", "at least 0.5", "0.4", "k=8 seed=2"},
		{Regressed, "map", "at most 0.7", "0.8", "k=16 seed=1"},
		{Missing, "map", "0 to 1", "", "k=32"},
		{Missing, "mqe", "0 to 1", "", ""},
	}
	if !slices.Equal(outcome.Changes, want) {
		t.Errorf("got %v", outcome.Changes)
	}
}

func TestBoundsThatCannotFailAreRefused(t *testing.T) {
	for _, text := range []string{`{"figure":"map"}`, `{"figure":"map","min":"high","max":1}`, `{"figure":"map","min":2,"max":1}`, `{"figure":"","min":1}`} {
		if _, err := ReadBounds(open(t, text)); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}
