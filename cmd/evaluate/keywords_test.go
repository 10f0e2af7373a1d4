package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gossipdex/internal/cli"
)

// checkOnResults runs a subcommand on results, and looks for want in all that it prints.
func checkOnResults(t *testing.T, c cli.Command, results, want string, args ...string) {
	t.Helper()
	var printed strings.Builder
	cli.Run(c, append(args, "--format", "jsonl"), cli.Streams{In: strings.NewReader(results), Out: &printed, Err: &printed})
	if !strings.Contains(printed.String(), want) {
		t.Errorf("got %s, want %s", printed.String(), want)
	}
}

func TestPrecisionJudgesByAPlainScan(t *testing.T) {
	truth := filepath.Join(t.TempDir(), "documents.csv")
	if err := os.WriteFile(truth, []byte("id,keywords\na,x\nb,X|y\nc,x|z\nd,x|y|z|w\ne,y\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		exact, excludeSelf           bool
		top                          int
		minScore                     float64
		ids, scores                  string
		precision, recall, identical string
	}{
		{ids: `"a","b","c","d"`, scores: "1,0.5,0.5,0.25", precision: "1.0", recall: "1.0", identical: "1.0"},
		{ids: `"a","b","c","d"`, scores: "1,1,1,1", precision: "1.0", recall: "1.0", identical: "0.0"},
		{ids: `"a","e"`, scores: "1,1", precision: "0.5", recall: "0.25", identical: "0.0"},
		{ids: `"a","a"`, scores: "1,1", precision: "0.5", recall: "0.25", identical: "0.0"},
		{precision: "1.0", recall: "0.0", identical: "0.0"},
		{top: 2, ids: `"a","c"`, scores: "1,0.5", precision: "1.0", recall: "1.0", identical: "0.0"},
		{top: 2, ids: `"b","c"`, scores: "0.5,0.5", precision: "0.5", recall: "0.5", identical: "0.0"},
		{top: 2, ids: `"a","d"`, scores: "1,0.25", precision: "0.5", recall: "0.5", identical: "0.0"},
		{minScore: 0.5, excludeSelf: true, ids: `"b","c"`, scores: "0.5,0.5", precision: "1.0", recall: "1.0", identical: "1.0"},
		{exact: true, ids: `"a"`, scores: "1", precision: "1.0", recall: "1.0", identical: "1.0"},
	} {
		results := fmt.Sprintf(`{"query":"a","ids":[%s],"scores":[%s],"keywords":["x"],"bloom_matches":8,"exact":%t,"top":%d,"min_score":%g,"exclude_self":%t}`,
			c.ids, c.scores, c.exact, c.top, c.minScore, c.excludeSelf)
		filterPrecision := map[bool]float64{false: 4.0 / 8, true: 1.0 / 8}[c.exact]
		want := fmt.Sprintf(`{"precision":%s,"recall":%s,"filter_precision":%g,"identical":%s,`, c.precision, c.recall, filterPrecision, c.identical)
		checkOnResults(t, precisionCommand(), results, want, "--truth", truth)
	}
	checkOnResults(t, precisionCommand(), `{"query":"a","ids":["b"]}`, "standard input: wrong kind of table", "--truth", truth)
}

func TestHopsAreMeansAndANearestRank(t *testing.T) {
	var results strings.Builder
	for i := 1; i <= 200; i++ {
		fmt.Fprintf(&results, `{"hops":%d,"messages":%d,"bytes":7,"complete":%t}`+"\n", i, 2*i, i > 50)
	}
	checkOnResults(t, hopsCommand(), results.String(), `{"hops":100.5,"hops_p99":198.0,"messages":201.0,"bytes":7.0,"complete":0.75,"queries":200}`)
	checkOnResults(t, hopsCommand(), "hops,messages,bytes,complete\n", "standard input: it holds no queries")
	checkOnResults(t, hopsCommand(), "id,keywords\na,x\n", "standard input: wrong kind of table")
}
