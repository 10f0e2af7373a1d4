package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/batch"
	"gossipdex/internal/labels"
	"gossipdex/internal/report"
	"gossipdex/internal/report/study"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(text string) table.Table {
	return must(ingest.Read("test", strings.NewReader(text), ingest.Options{Keywords: true}))
}

func findVectors(t table.Table) (*ingest.VectorLayout, error) {
	return ingest.FindVectors(t, ingest.Options{})
}

type numbers = map[string]float64

func wantFigures(t *testing.T, r *Result, want numbers) {
	t.Helper()
	row := must(sweep.Rows(r.Table(nil)))[0]
	for name, value := range want {
		if got, ok := row.Number(name); !ok || math.Abs(got-value) > 1e-6 {
			t.Errorf("%s is %q, want %g", name, row[name], value)
		}
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// Unit vectors in the plane rank by the angle between them, so the twin needs no search.
func TestMAPOfSignaturesAgainstANaiveTwin(t *testing.T) {
	const n, groups, k = 40, 5, 3
	rng := rand.New(rand.NewPCG(1, 2))
	angles := make([]float64, n)
	var text strings.Builder
	for i := range angles {
		angles[i] = 0.3*float64(i%groups) + rng.Float64()
		fmt.Fprintf(&text, `{"id":"i%d","label":"g%d","vector":[%g,%g]}`+"\n", i, i%groups, math.Cos(angles[i]), math.Sin(angles[i]))
	}
	var sumAP, sumAtK float64
	for query, angle := range angles {
		others := slices.DeleteFunc(rng.Perm(n), func(i int) bool { return i == query })
		slices.SortFunc(others, func(a, b int) int { return cmp.Compare(math.Abs(angles[a]-angle), math.Abs(angles[b]-angle)) })
		hits, lastRecall, lastPrecision := 0.0, 0.0, 1.0
		for place, other := range others {
			if other%groups == query%groups {
				hits++
			}
			recall, precision := hits/(n/groups-1), hits/float64(place+1)
			sumAP += (recall - lastRecall) * (precision + lastPrecision) / 2
			lastRecall, lastPrecision = recall, precision
			if place+1 == k {
				sumAtK += precision
			}
		}
	}
	got := must(MAP(Source{Table: open(text.String())}, MAPOptions{K: k, FindVectors: findVectors}))
	wantFigures(t, got, numbers{"map": sumAP / n, "precision_at_k": sumAtK / n, "queries": n})
}

func TestMAPOfADatFile(t *testing.T) {
	score := func(dat string) (*Result, error) {
		names := "100000.jpg\n100001.jpg\n\n100002.jpg\n100100.jpg\n100101.jpg\n"
		return MAP(Source{Text: strings.NewReader(dat)}, MAPOptions{K: 2, Truth: &Source{Text: strings.NewReader(names)}})
	}
	// With the query dropped, the two to find are at 0 and 3: (1 + (1/3 + 2/4)/2) / 2.
	r := must(score("100000.jpg 4 100002.jpg 0 100000.jpg 1 100001.jpg\n"))
	wantFigures(t, r, numbers{"map": 17.0 / 24, "precision_at_k": 0.5, "queries": 1})
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "1 of the collection's queries") {
		t.Errorf("warnings: %q", r.Warnings)
	}
	for dat, want := range map[string]string{
		"100000.jpg 1 100001.jpg 1 100002.jpg": "the rank 1 stands twice",
		"100000.jpg 1 100001.jpg 2 100001.jpg": `"100001.jpg" stands twice`,
		"100000.jpg\n100000.jpg":               `the query "100000.jpg" stands twice`,
		"100000.jpg -1 100001.jpg":             "not a rank",
		"100001.jpg 0 100000.jpg":              "nothing to find",
	} {
		_, err := score(dat)
		wantError(t, err, want)
	}
}

func TestCodebookErrorByHand(t *testing.T) {
	words := `{"word":0,"vector":[0,0]}` + "\n" + `{"word":1,"vector":[10,0]}`
	data := open("x,y\n0,1\n0,-3\n8,0\n10,0\n")
	got := must(Codebook(must(model.Read(open(words))), data, must(findVectors(data)), CodebookOptions{Codebooks: 32}))
	wantFigures(t, got, numbers{"mqe": (1 + 9 + 4 + 0) / 4.0, "vectors": 4, "codebooks": 1, "pmm": 0, "left_out": 0})
}

func TestDescribeCountsBagsAndNodes(t *testing.T) {
	bags := `{"id":"a","node":0,"vectors":[[1,2],[3,4]]}
{"id":"b","node":0,"vectors":[]}
{"id":"c","node":5,"vectors":[[5,6]]}`
	wantFigures(t, must(Describe(open(bags), findVectors)), numbers{
		"rows": 3, "vectors": 3, "dim": 2, "empty_bags": 1, "nodes_with_rows": 2, "rows_per_node_min": 1, "rows_per_node_max": 2,
	})
}

func TestPrecisionJudgesByAPlainScan(t *testing.T) {
	const truth = "id,keywords\na,x\nb,X|y\nc,x|z\nd,x|y|z|w\ne,y\n"
	for _, c := range []struct {
		exact, excludeSelf           bool
		top                          int
		minScore                     float64
		ids, scores                  string
		precision, recall, identical float64
	}{
		{ids: `"a","b","c","d"`, scores: "1,0.5,0.5,0.25", precision: 1, recall: 1, identical: 1},
		{ids: `"a","b","c","d"`, scores: "1,1,1,1", precision: 1, recall: 1, identical: 0},
		{ids: `"a","e"`, scores: "1,1", precision: 0.5, recall: 0.25, identical: 0},
		{ids: `"a","a"`, scores: "1,1", precision: 0.5, recall: 0.25, identical: 0},
		{precision: 1, recall: 0, identical: 0},
		{top: 2, ids: `"a","c"`, scores: "1,0.5", precision: 1, recall: 1, identical: 0},
		{top: 2, ids: `"b","c"`, scores: "0.5,0.5", precision: 0.5, recall: 0.5, identical: 0},
		{top: 2, ids: `"a","d"`, scores: "1,0.25", precision: 0.5, recall: 0.5, identical: 0},
		{minScore: 0.5, excludeSelf: true, ids: `"b","c"`, scores: "0.5,0.5", precision: 1, recall: 1, identical: 1},
		{exact: true, ids: `"a"`, scores: "1", precision: 1, recall: 1, identical: 1},
	} {
		results := fmt.Sprintf(`{"query":"a","ids":[%s],"scores":[%s],"keywords":["x"],"bloom_matches":8,"exact":%t,"top":%d,"min_score":%g,"exclude_self":%t}`,
			c.ids, c.scores, c.exact, c.top, c.minScore, c.excludeSelf)
		filterPrecision := map[bool]float64{false: 4.0 / 8, true: 1.0 / 8}[c.exact]
		wantFigures(t, must(Precision(open(results), open(truth))), numbers{
			"precision": c.precision, "recall": c.recall, "filter_precision": filterPrecision, "identical": c.identical,
		})
	}
	_, err := Precision(open(`{"query":"a","ids":["b"]}`), open(truth))
	wantError(t, err, "wrong kind of table")
}

func TestATieMayStandForTheScansLast(t *testing.T) {
	const row = `{"query":%q,"ids":[%s],"scores":[%s],"complete":true}` + "\n"
	scan := fmt.Sprintf(row+row, "p", `"a","b"`, "0.9,0.5", "q", `"a","b"`, "0.9,0.5")
	found := fmt.Sprintf(row+row, "p", `"a","tied"`, "0.9,0.5", "q", `"worse"`, "0.4")
	wantFigures(t, must(Precision(open(found), open(scan))), numbers{"precision": 2.0 / 3, "recall": 2.0 / 4, "identical": 0})
	wantFigures(t, must(Precision(open(scan), open(scan))), numbers{"precision": 1, "recall": 1, "identical": 1})
}

func TestHopsAreMeansAndANearestRank(t *testing.T) {
	var results strings.Builder
	for i := 1; i <= 200; i++ {
		fmt.Fprintf(&results, `{"hops":%d,"messages":%d,"bytes":7,"complete":%t}`+"\n", i, 2*i, i > 50)
	}
	wantFigures(t, must(Hops(open(results.String()))), numbers{
		"hops": 100.5, "hops_p99": 198, "messages": 201, "bytes": 7, "complete": 0.75, "queries": 200,
	})
	_, err := Hops(open("hops,messages,bytes,complete\n"))
	wantError(t, err, "it holds no queries")
	_, err = Hops(open("id,keywords\na,x\n"))
	wantError(t, err, "wrong kind of table")
}

// Users' files hold these names, and their scripts may count on this order of collected columns.
func TestReleasedFiguresKeepTheirNamesAndOrder(t *testing.T) {
	released := strings.Fields(`map map_std precision_at_k mqe pmm variance_kept bytes_per_node rec mqe_local messages_per_node
		busiest_node_bytes empty stalled iterations ticks crashed words codebooks codebooks_sampled hops messages bytes hops_p99
		complete precision recall filter_precision identical load_max_over_mean bytes_per_document messages_per_publication
		bytes_per_publication rows vectors queries documents empty_bags nodes_with_rows rows_per_node_min rows_per_node_max`)
	var got []string
	for _, f := range Figures() {
		if slices.Contains(released, f.Name) {
			got = append(got, f.Name)
		}
	}
	if !slices.Equal(got, released) {
		t.Errorf("got %v", got)
	}
}

func TestAFigureThatVariesIsNoSetting(t *testing.T) {
	for _, name := range []string{"left_out", "scored_share"} {
		earlier := "k,seed,mine,mqe," + name + "\n8,1,a,4,0.1\n8,2,a,6,0.2\n"
		now := strings.NewReplacer("0.1", "0.05", "0.2", "0.3").Replace(earlier)
		want := []sweep.Change{
			{Verdict: sweep.Improved, Figure: name, Expected: "0.1", Found: "0.05", Settings: "seed=1"},
			{Verdict: sweep.Regressed, Figure: name, Expected: "0.2", Found: "0.3", Settings: "seed=2"},
		}
		if got := must(Check(open(earlier), open(now), sweep.Comparison{})); !slices.Equal(got.Changes, want) {
			t.Errorf("%s: got %v", name, got.Changes)
		}
		// The two seeds make one line, and a user's own column makes another.
		layout := study.Layout{Sections: []study.Plan{{X: "k", Y: []string{"mqe"}}}}
		s := must(study.New([]table.Table{open(earlier + "8,1,b,9,0\n")}, Figures(), layout))
		if got := fmt.Sprint(s.Sections[0].Tables[0].Rows); got != "[[a 5 ± 1.4] [b 9]]" {
			t.Errorf("%s: got the lines %s", name, got)
		}
	}
}

func TestSearchesGetLabelsAndTagsFromTheTruth(t *testing.T) {
	truth := open(`{"id":"b","place":"here","keywords":["x","y"]}`)
	var s report.Searches
	if err := AddTruth(&s, &truth, "place"); err != nil {
		t.Fatal(err)
	}
	if s.Label("b") != "here" || s.Label("sea/1") != "" || !slices.Equal(s.Tags["b"], []string{"x", "y"}) {
		t.Errorf("got %q, %q and %v", s.Label("b"), s.Label("sea/1"), s.Tags)
	}
	if err := AddTruth(&s, nil, labels.Folder); err != nil || s.Label("sea/1") != "sea" {
		t.Errorf("got %q, %v", s.Label("sea/1"), err)
	}
}

func TestPairsOfQueriesThatShareANameStayApart(t *testing.T) {
	s, _, err := ReadSearches([]table.Table{open("query,id,rank,score\nq,a,1,9\nq,b,2,8\nq,c,1,7\nr,d,3,6\n")})
	var got []string
	for _, ranking := range s.Rankings {
		got = append(got, fmt.Sprint(ranking.Query, batch.Map(ranking.Matches, func(m report.Match) string { return fmt.Sprint(m.Rank, m.ID) })))
	}
	if want := []string{"q[1a 2b]", "q[1c]", "r[3d]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
