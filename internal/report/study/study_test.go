package study

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

var figures = sweep.Catalogue{{Name: "map"}, {Name: "mqe", Better: sweep.Lower}, {Name: "pmm"}, {Name: "rows"}, {Name: "vectors"}}

func studyOf(t *testing.T, layoutText string, files ...string) Study {
	t.Helper()
	layout, err := ParseLayout([]byte(layoutText))
	if err != nil {
		t.Fatal(err)
	}
	var tables []table.Table
	for i, text := range files {
		opened, err := ingest.Read(fmt.Sprint("file", i), strings.NewReader(text), ingest.Options{})
		if err != nil {
			t.Fatal(err)
		}
		tables = append(tables, opened)
	}
	s, err := New(tables, figures, layout)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range s.Charts() {
		if svg, err := chart.SVG(c); err != nil || strings.Contains(string(svg), "NaN") {
			t.Fatalf("a chart cannot be drawn: %v", err)
		}
	}
	return s
}

func wantRows(t *testing.T, got Table, want ...[]string) {
	t.Helper()
	if !reflect.DeepEqual(got.Rows, want) {
		t.Errorf("got %q, want %q", got.Rows, want)
	}
}

func TestOnlySeedsAreAveraged(t *testing.T) {
	s := studyOf(t, `{"sections": [{"x": "k", "y": ["map"]}]}`,
		"k,power,seed,map\n16,1,1,0.6\n8,1,1,0.1\n8,1,2,0.2\n8,1,3,0.3\n8,0.5,4,0.9\n")
	wantRows(t, s.Sections[0].Tables[0], []string{"0.5", "0.9", ""}, []string{"1", "0.2 ± 0.1", "0.6"})
}

func TestARunThatEndsKeepsItsLastValue(t *testing.T) {
	rows := []sweep.Row{
		{"seed": "1", iteration: "1", "mqe": "8"},
		{"seed": "2", iteration: "1", "mqe": "4"}, {"seed": "2", iteration: "2", "mqe": "2"},
	}
	want := []chart.Point{{X: 1, Mean: 6, Min: 4, Max: 8}, {X: 2, Mean: 5, Min: 2, Max: 8}}
	if got := points(figures, rows, iteration, "mqe", nil); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTracesWithoutSettingsStayApart(t *testing.T) {
	s := studyOf(t, "{}", "iteration,mqe\n1,5\n2,4\n", "iteration,mqe\n1,7\n")
	wantRows(t, s.Sections[0].Tables[0], []string{"file0", "4"}, []string{"file1", "7"})
}

func TestLeastInterpolates(t *testing.T) {
	s := studyOf(t, `{"sections": [{"least": {"setting": "messages", "figure": "pmm", "targets": [0.5, 0.01, 1e-9]},
		"x": "nodes", "y": ["messages"], "lines": ["target"]}]}`, "nodes,messages,pmm\n10,2,0.1\n10,6,0.001\n")
	wantRows(t, s.Sections[0].Tables[0], []string{"0.01", "4"})
}

func TestPublishedFiguresStandBesideOursOnlyOnThePapersData(t *testing.T) {
	layout, err := os.ReadFile(filepath.Join("..", "..", "..", "pipelines", "layouts", "holidays.json"))
	if err != nil {
		t.Fatal(err)
	}
	const ours = `{"experiment":"words","protocol":"central","nodes":1,"k":64,"map":0.5}` + "\n"
	for description, want := range map[string]bool{
		`{"kind":"bags","rows":1491,"vectors":4455091,"dim":128}`: true,
		`{"kind":"bags","rows":1491,"vectors":9000000,"dim":128}`: false,
		`{"kind":"bags","rows":535,"vectors":967959,"dim":128}`:   false,
		"": false,
	} {
		beside, apart := false, false
		for _, section := range studyOf(t, string(layout), ours+description).Sections {
			beside = beside || strings.Contains(fmt.Sprint(section.Tables), "0.551")
			apart = apart || strings.Contains(fmt.Sprint(section.Published), "0.551")
		}
		if beside != want || apart == want {
			t.Errorf("%s: beside ours %v, apart %v", description, beside, apart)
		}
	}
}

func TestAwkwardValuesCanBeDrawn(t *testing.T) {
	for _, rows := range []string{
		"k,pmm\n1,0\n2,0\n", "k,pmm\n1,0\n2,1e-300\n", "k,pmm\n0,5\n", "k,pmm\n1,-1e15\n2,1e15\n", "k,pmm\nfew,1\nmany,1.0000000001\n",
		"k,seed,pmm\n,1,3\n,2,4\n", "k,pmm\n1,1e308\n2,-1e308\n",
	} {
		for _, log := range []string{`"k", "pmm"`, ""} {
			if s := studyOf(t, `{"sections": [{"x": "k", "y": ["pmm"], "log": [`+log+`]}]}`, rows); len(s.Charts()) != 1 {
				t.Errorf("%q gave %d charts", rows, len(s.Charts()))
			}
		}
	}
}
