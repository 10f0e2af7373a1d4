package peers

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// cluster is servers, of which some may be down.
type cluster struct {
	*lab
	addresses []string
	servers   []*process
	// words has each keyword that a corpus has ever had, and files counts the corpora.
	words map[string]bool
	files int
}

func (l *lab) newCluster(size int) *cluster {
	c := &cluster{lab: l}
	c.grow(size)
	c.settle()
	return c
}

func (c *cluster) grow(more int) {
	for range more {
		c.add("", c.newAddress())
	}
}

// add starts a server under a prefix, such as a command that enters a namespace. The first joins itself.
func (c *cluster) add(prefix, address string) *process { return c.addWith(prefix, address, "") }

func (c *cluster) addWith(prefix, address, flags string) *process {
	c.addresses = append(c.addresses, address)
	c.servers = append(c.servers, nil)
	last := len(c.servers) - 1
	c.servers[last] = c.start("%s peer serve --key net.key --listen %s --join %s --data %s %s", prefix, address, c.entrance(), folderOf(last), flags)
	return c.servers[last]
}

func folderOf(server int) string { return fmt.Sprint("data", server) }

// entrance is the address of the first server that is not down.
func (c *cluster) entrance() string {
	return c.addresses[slices.IndexFunc(c.servers, func(p *process) bool { return p == nil || !p.isDown })]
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

// What servers log.
const (
	noMajority = "no majority of the servers is in reach"
	startsAnew = "joining again as a new server"
	stepsBack  = "stepping back until there is room"
)

var news = regexp.MustCompile(strings.Join([]string{`msg=settled servers=\d+`, noMajority, startsAnew, stepsBack}, "|"))

// settle waits until the live servers have all their data, and the rest no longer count. It takes both the
// logs and peer status: a log may be behind, and only the logs say that the votes have been dealt anew.
func (c *cluster) settle() {
	c.Helper()
	live := slices.DeleteFunc(slices.Clone(c.servers), func(p *process) bool { return p.isDown })
	c.eventually(func() error {
		for _, p := range live {
			p.until("settled", func(log string) bool {
				all := news.FindAllString(log, -1)
				return len(all) > 0 && all[len(all)-1] == fmt.Sprint("msg=settled servers=", len(live))
			})
		}
		status := c.status()
		for i, address := range c.addresses {
			if s := status[address]; !c.servers[i].isDown && (s.Health != "up" || s.ToCopy > 0) {
				return fmt.Errorf("%s never settled: %+v", address, s)
			}
		}
		return nil
	})
}

// serverStatus is a row of peer status.
type serverStatus struct {
	Address, Health, Cause string
	Shards                 int
	ToCopy                 int `json:"to_copy"`
}

// status is by address. A server that has started anew hides its former self.
func (c *cluster) status() map[string]serverStatus {
	c.Helper()
	all := map[string]serverStatus{}
	for _, s := range rowsOf[serverStatus](c.lab, c.run("peer status %s --format jsonl", c.flags())) {
		if _, isListed := all[s.Address]; !isListed || s.Health != "away" {
			all[s.Address] = s
		}
	}
	return all
}

func rowsOf[Row any](l *lab, jsonLines string) (rows []Row) {
	l.Helper()
	for line := range strings.Lines(jsonLines) {
		var row Row
		check(l, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

// flags are those of a patient client.
func (c *cluster) flags() string {
	return fmt.Sprintf("--key net.key --join %s --timeout 5m", c.entrance())
}

func (c *cluster) publish(args string) string {
	c.Helper()
	return c.run("peer publish %s %s 2>notes || { cat notes >&2; false; }; cat notes", c.flags(), args)
}

func (c *cluster) query(args string) string {
	c.Helper()
	return c.run("peer query %s %s", c.flags(), args)
}

// answer is a row of peer query.
type answer struct {
	IDs         []string
	Complete    bool
	Hops, Bytes int
}

func (c *cluster) ask(args string) []answer {
	c.Helper()
	return rowsOf[answer](c.lab, c.query(args+" --format jsonl"))
}

// refusesChanges tries to delete a document, which later answers must still have.
func (c *cluster) refusesChanges(id string) {
	c.Helper()
	c.fails("too many servers are out of reach", "peer publish --key net.key --join %s --timeout 1s --publisher lab --delete %s", c.entrance(), id)
}
