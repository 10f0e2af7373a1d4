package ingest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gossipdex/pkg/table"
)

// checkStart compares the start of the table as CSV, or else of the error.
func checkStart(t *testing.T, text string, options Options, want string) {
	t.Helper()
	got, err := rewritten(text, options, table.CSV)
	if err != nil {
		got = err.Error()
	}
	if !strings.HasPrefix(got, want) {
		t.Errorf("%q: got %q, want %q", text, got, want)
	}
}

func TestFlaggedHeaderIsNoTitle(t *testing.T) {
	for text, want := range map[string]string{
		"name,emb\na,1,2,3\nb,4,9,6\nc,7,1,2\n":         "in: line 2: it has 4 fields, but the table has 2 columns",
		"Run, 7\n\nname,emb\na,1,2,3\nb,4,9,6\n":        "in: line 4: it has 4 fields",
		"Export, March\n\na,b,c,d\n1,2,3,4\n":           "a,b,c,d\n",
		"# by us, in March\nExport\na,b,c,d\n1,2,3,4\n": "a,b,c,d\n",
	} {
		checkStart(t, text, Options{Header: HeaderYes}, want)
	}
}

func TestFirstRow(t *testing.T) {
	const doubt = "in: line 1: it could be a header or data"
	for text, want := range map[string]string{
		"1,label,0.5\n2,other,0.7\n":                    doubt,
		"name,01,02\na,x,y\n":                           doubt,
		"25%,50%\n1,2\n":                                doubt,
		"1990,2000,2005,2010\n15,25,10,7\n45,15,20,3\n": doubt,
		"550.2,450.5,650.8\n0.1,0.5,0.3\n0.9,0.2,0.7\n": doubt,
		"7,2,5,1\n0.1,0.5,0.3,0.2\n0.9,0.2,0.7,0.4\n":   doubt,
		"p1,007,00\np2,008,01\n":                        "id,column_2,column_3\np1,007,00\n",
		"2024-01-01,5%\n2024-01-02,6%\n":                "id,column_2\n2024-01-01,5%\n",
		"63,1,145,2\n67,0,160,1.5\n41,1,130,2.6\n":      "column_1,",
		"id,0,1,2\na,5,9,7\n":                           "id,0,1,2\n",
		"id,2019,2021\na,5,9\n":                         "id,2019,2021\n",
		"0,1,2,label\n5,9,7,cat\n":                      "0,1,2,label\n",
		"...1,x\n1,5\n":                                 "...1,x\n",
		"# run 7\n1.5 0.5 3.5\n4.5 1.5 6.5\n":           "column_1,column_2,column_3\n1.5,",
		"# my data\n1.5 0.5 3.5\n4.5 1.5 6.5\n":         "column_1,column_2,column_3\n1.5,",
	} {
		checkStart(t, text, Options{}, want)
	}
}

func TestRandomRowsAreData(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	draws := []func() any{
		func() any { return rng.IntN(4) },
		func() any { return int(30 * rng.ExpFloat64()) },
		func() any { return rng.NormFloat64() },
	}
	for i := range 600 {
		var text strings.Builder
		for range 2 + i%40 {
			for range 11 {
				fmt.Fprint(&text, draws[i%3](), ",")
			}
			fmt.Fprintln(&text, draws[i%3]())
		}
		checkStart(t, text.String(), Options{}, "column_1,")
	}
}
