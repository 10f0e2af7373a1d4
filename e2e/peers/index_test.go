package peers

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// cluster is servers, of which some may have been killed.
type cluster struct {
	*lab
	addresses []string
	servers   []*process
}

func (l *lab) newCluster(size int) *cluster {
	c := &cluster{lab: l}
	c.grow(size)
	c.settle()
	return c
}

func (c *cluster) grow(more int) {
	for range more {
		address := c.newAddress()
		c.addresses = append(c.addresses, address)
		c.servers = append(c.servers, nil)
		c.servers[len(c.servers)-1] = c.start("peer serve --key net.key --listen %s --join %s --data data%d", address, c.entrance(), len(c.servers))
	}
}

// entrance is the address of the first server that has not been killed.
func (c *cluster) entrance() string {
	return c.addresses[slices.IndexFunc(c.servers, func(p *process) bool { return p == nil || !p.hasEnded() })]
}

func (c *cluster) kill(servers ...int) {
	for _, i := range servers {
		c.servers[i].kill()
	}
}

func (c *cluster) restart(servers ...int) {
	for _, i := range servers {
		c.servers[i] = c.servers[i].again()
	}
}

// settle waits until the last word of each live server is that all of them have all their data.
func (c *cluster) settle() {
	c.Helper()
	live := slices.DeleteFunc(slices.Clone(c.servers), (*process).hasEnded)
	for _, p := range live {
		p.until("settled", func(log string) bool {
			return strings.LastIndex(log, fmt.Sprintf("msg=settled servers=%d ", len(live))) > strings.LastIndex(log, "caught up")
		})
	}
}

func (c *cluster) publish(args string) string {
	c.Helper()
	return c.run("peer publish --key net.key --join %s --timeout 5m %s 2>&1", c.entrance(), args)
}

func (c *cluster) query(args string) string {
	c.Helper()
	return c.run("peer query --key net.key --join %s --timeout 5m %s", c.entrance(), args)
}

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
	c.grow(4)
	c.equalsSimulator("while four join")
	c.settle()
	c.servers[0].says("entries_handed_over=[1-9]")
	for _, pair := range [][]int{{0, 1}, {2, 3}} {
		c.kill(pair...)
		c.settle()
	}
	c.equalsSimulator("on the last two")
}

func TestAnswersSayWhenTooManyServersLeft(t *testing.T) {
	t.Parallel()
	c := newLab(t).newCluster(4)
	c.fill()
	c.run("kill -9 %d %d %d", c.servers[1].command.Process.Pid, c.servers[2].command.Process.Pid, c.servers[3].command.Process.Pid)
	c.servers[0].says("3 servers left at once")
	if results := c.query("all --format jsonl"); !strings.Contains(results, `"complete":false`) {
		t.Error(results)
	}
	c.fails("too many servers are out of reach", "peer publish --key net.key --join %s --timeout 1s like.jsonl", c.entrance())

	c.kill(0)
	c.servers[0] = c.start("%s --forget-absent", c.servers[0].line)
	c.settle()
	c.publish("--publisher lab --again documents.jsonl")
	c.wantSame("the matches", c.query("all --top 0 --pairs --format csv | cut -d, -f2 | sort -u | wc -l"), "701\n")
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
