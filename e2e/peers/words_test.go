package peers

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// writeTitles gives documents with a title, and tags of which one is a phrase. Common words fill several pages.
func (l *lab) writeTitles(name string, first, end int, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for id := first; id < end; id++ {
		fmt.Fprintf(&text, `{"id":%d,"keywords":["t%d","w%d w%d"],"title":"On W%d-w%d, and w%d"}`+"\n",
			id, rng.IntN(3), rng.IntN(6), rng.IntN(6), rng.IntN(6), rng.IntN(20), rng.IntN(20))
	}
	l.write(name, text.String())
}

func TestMixedQueriesEqualTheSimulatorAndAScan(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(3)
	c.writeTitles("tagged.jsonl", 0, 600, 1)
	c.writeTitles("titled.jsonl", 600, 1300, 2)
	c.run("dataset synth queries --text-column title --queries 100 --min-keywords 1 --max-keywords 2 --max-any 3 --max-not 2 titled.jsonl -o queries.jsonl")
	c.run(`sed -i 's/"id":"q/"id":"60/' queries.jsonl`) // so that some are the ids of their matches
	compare := func(when string) {
		t.Helper()
		c.run("fcindex tagged.jsonl -o tags.arrow && fcindex --text-column title titled.jsonl -o text.arrow")
		const costs = ` | sed -E 's/"(hops|messages|bytes|bloom_matches)":[0-9]+,//g; s/"publishers?":(\[[^]]*\]|"[a-z]*"),//'`
		for _, flags := range []string{"--top 0", "--offset 5", "--exclude-self --min-score 0.2", "--not t1 --offset 3 --pairs"} {
			args := "--queries queries.jsonl --format jsonl " + flags + costs
			c.wantSame(when+": "+flags, c.query(args), c.run("fcquery --index tags.arrow --index text.arrow %s", args))
		}
	}
	c.publish("--publisher tags tagged.jsonl")
	c.publish("--publisher text --text-column title titled.jsonl")
	compare("at first")

	// The publisher need not name its text again.
	c.writeTitles("titled.jsonl", 600, 1000, 3)
	c.publish("--publisher text --mirror titled.jsonl")
	c.write("untitled.csv", "id,keywords\n600,t1\n")
	if said := c.run("! peer publish %s --publisher text --mirror untitled.csv 2>&1", c.flags()); !strings.Contains(said, `no column "title"`) {
		t.Errorf("documents without their text gave %q", said)
	}
	c.publish("--publisher text --delete unknown")
	c.kill(0)
	compare("after a mirror, with a server down")

	c.write("none.csv", "id,keywords\n")
	c.publish("--publisher tags --mirror none.csv")
	c.query("--queries queries.jsonl --offset 2 -o results.arrow")
	if identical := c.figures("evaluate precision --truth titled.jsonl results.arrow")("identical"); identical != 1 {
		t.Errorf("%g of the answers equal a scan's", identical)
	}
}
