package peers

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// writeDocuments gives documents with whole-number ids, whose commonest keywords and cells fill several pages.
func (l *lab) writeDocuments(name string, first, end int, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for id := first; id < end; id++ {
		cells := rng.Perm(3)
		fmt.Fprintf(&text, `{"id":%d,"keywords":["all","a%d","b%d"],"content":"text %d","vector":[%.2f,%.2f,%.2f],"cells":[%d,%d]}`+"\n",
			id, rng.IntN(3), rng.IntN(40), rng.IntN(1000), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), cells[0], cells[1])
	}
	l.write(name, text.String())
}

// equalsSimulator compares every match, rank, score and column with those from index.arrow.
func (c *cluster) equalsSimulator(when string) {
	c.Helper()
	for _, args := range []string{"--queries queries.jsonl --top 0", "--queries queries.jsonl --exclude-self", "--like like.jsonl --top 0", "--like like.jsonl --exclude-self a1"} {
		args += " --pairs --format jsonl"
		c.wantSame(when+": "+args, c.query(args+` | sed 's/"publisher":"lab",//'`), c.run("fcquery --index index.arrow %s", args))
	}
	if results := c.query("--queries queries.jsonl --format jsonl"); strings.Contains(results, `"complete":false`) {
		c.Fatalf("%s: %s", when, results)
	}
}

func (c *cluster) fill() {
	c.writeDocuments("documents.jsonl", 0, 700, 1)
	c.writeDocuments("like.jsonl", 0, 4, 1)
	queries := `{"id":0,"keywords":["all"]}` + "\n" + `{"id":1,"keywords":["ALL","a1"]}` + "\n" + `{"id":2,"keywords":["none"]}` + "\n"
	for i := range 40 {
		queries += fmt.Sprintf(`{"id":%d,"keywords":["b%d"]}`+"\n", 3+i, i)
	}
	c.write("queries.jsonl", queries)
	c.run("fcindex documents.jsonl -o index.arrow")
	c.publish("--publisher lab documents.jsonl")
}

func TestTheIndexOutlivesItsServers(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(5)
	c.fill()
	c.equalsSimulator("at first")
	c.kill(0, 1)
	c.equalsSimulator("with two killed")

	// Those two miss these changes, and must not bring back what they hold.
	c.writeDocuments("changes.jsonl", 500, 800, 2)
	changes := "changes.jsonl --delete 1 --delete 300"
	c.run("fcindex --update index.arrow -o index.arrow %s", changes)
	if notes := c.publish("--publisher lab " + changes); !strings.Contains(notes, "100 added, 200 replaced, 0 unchanged, 2 deleted") {
		t.Error(notes)
	}
	c.kill(2, 3, 4)
	c.restart(2, 3, 4, 0, 1)
	c.equalsSimulator("after all were killed")
	if notes := c.publish("--publisher lab changes.jsonl"); !strings.Contains(notes, "0 added, 0 replaced, 300 unchanged") {
		t.Error(notes)
	}
}

func TestNewServersTakeOverFromOldOnes(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(2)
	c.fill()
	before := c.status()[c.addresses[0]].Shards
	c.grow(4)
	c.equalsSimulator("while four join")
	c.settle()
	if after := c.status()[c.addresses[0]].Shards; after >= before {
		t.Errorf("the first server had %d shards, and still has %d", before, after)
	}
	// Each step leaves a majority of those before it.
	for _, leaving := range [][]int{{0, 1}, {2}, {3}} {
		c.kill(leaving...)
		c.settle()
	}
	c.equalsSimulator("on the last two")
}

func TestPublishersKeepApart(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(1)
	c.write("photo.jsonl", `{"id": "IMG_0001.jpg", "keywords": ["beach"], "publisher": "a column"}`)
	for _, args := range []string{"--publisher lab-a", "--publisher lab-b", "", "", "--delete IMG_0001.jpg"} {
		if !strings.Contains(args, "delete") {
			args += " photo.jsonl"
		}
		c.publish(args)
	}
	c.wantSame("the pairs", c.query("beach --pairs --format csv | cut -d, -f2,5,7"),
		"id,publisher,document_publisher\nIMG_0001.jpg,lab-a,a column\nIMG_0001.jpg,lab-b,a column\n")
	c.publish("--publisher lab-a --delete IMG_0001.jpg")
	if results := c.query("beach --format jsonl"); !strings.Contains(results, `"publishers":["lab-b"]`) {
		t.Error(results)
	}
	c.writeDocuments("like.jsonl", 0, 1, 1)
	c.fails("holds no signatures", "peer query --key net.key --join %s --like like.jsonl", c.entrance())
}

func TestAMirrorDeletesWhatItsInputLacks(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(3)
	theirs := newCorpus(1000, 1050, "theirs")
	c.publish("--publisher other " + c.file(theirs))
	mirror := func(documents corpus, file, tally string) {
		t.Helper()
		if notes := c.publish("--publisher lab --mirror " + file); !strings.Contains(notes, tally) {
			t.Errorf("got %q, want %q", notes, tally)
		}
		c.holds(tally, theirs.with(documents))
	}
	first := newCorpus(0, 300, "first")
	mirror(first, c.file(first), "300 added, 0 replaced, 0 unchanged, 0 deleted")
	moved := newCorpus(100, 250, "first").with(newCorpus(250, 320, "second"))
	mirror(moved, c.file(moved), "20 added, 50 replaced, 150 unchanged, 100 deleted")
	shrunk := newCorpus(100, 110, "first")
	mirror(shrunk, c.file(shrunk), "0 added, 0 replaced, 10 unchanged, 210 deleted")

	// A file of no bytes is more likely an export that failed than a wish to delete everything.
	c.write("failed.jsonl", "")
	c.fails("it is empty", "peer publish %s --publisher lab --mirror failed.jsonl", c.flags())
	c.holds("after a file of no bytes", theirs.with(shrunk))
	c.write("none.csv", "id,keywords\n")
	mirror(nil, "none.csv", "0 added, 0 replaced, 0 unchanged, 10 deleted")
}

func TestAnIncompleteAnswerFailsUnlessItsTableSaysSo(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(2)
	c.write("documents.csv", "id,keywords\na,sea\n")
	c.publish("documents.csv")
	whole := c.query("sea --pairs --format csv")
	c.kill(1)
	c.servers[0].says(noMajority)
	c.fails("1 of 1 answers are incomplete", "peer query %s sea --pairs -o pairs.csv", c.flags())
	c.wantSame("the pairs", string(c.read("pairs.csv")), whole)
	c.fails("1 of 1 answers are incomplete", "peer query %s sea --format text", c.flags())
	if row := c.query("sea --format jsonl"); !strings.Contains(row, `"complete":false`) {
		t.Errorf("got %s", row)
	}
}

func TestStatusListsServersAndPublishers(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(3)
	c.put(newCorpus(0, 30, "ours"))
	c.publish("--publisher lab --delete doc-0")
	c.publish("--publisher other " + c.file(newCorpus(0, 7, "theirs")))
	c.publish("--publisher gone " + c.file(newCorpus(0, 1, "gone")))
	c.publish("--publisher gone --delete doc-0")
	status := func(args string) string { return c.run("peer status %s --format csv %s", c.flags(), args) }
	const publishers = "publisher,documents,complete\nlab,29,%t\nother,7,%[1]t\n"
	const servers = "address,health,shards,to_copy\n%s,%s,512,0\n%s,%s,512,0\n%s,%s,512,0\n"
	wantHealth := func(first, second, third string) {
		t.Helper()
		want := fmt.Sprintf(servers, c.addresses[0], first, c.addresses[1], second, c.addresses[2], third)
		c.wantSame("the servers", status("| cut -d, -f1,2,4,5"), want)
	}
	wantHealth("up", "up", "up")
	c.wantSame("the roles", status("| tail -n +2 | cut -d, -f3 | sort"), "leader\nvoter\nvoter\n")

	c.kill(2)
	c.settle()
	wantHealth("up", "up", "away")
	c.wantSame("the publishers", status("--publishers"), fmt.Sprintf(publishers, true))

	c.kill(1)
	c.servers[0].says(noMajority)
	wantHealth("cut off", "away", "away")
	c.wantSame("the publishers", status("--publishers 2>notes"), fmt.Sprintf(publishers, false))
	if notes := string(c.read("notes")); !strings.Contains(notes, "takes no change") {
		t.Errorf("got the notes %q", notes)
	}
}
