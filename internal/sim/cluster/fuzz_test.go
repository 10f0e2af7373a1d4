package cluster

import (
	"testing"
	"time"

	"gossipdex/internal/replica"
)

// recorder keeps the requests that pass through a link.
type recorder struct {
	replica.Link
	requests *[][]byte
}

func (r recorder) Exchange(calls []replica.Call, timeout time.Duration) {
	for _, call := range calls {
		*r.requests = append(*r.requests, call.Request)
	}
	r.Link.Exchange(calls, timeout)
}

// Whatever a server is sent, it does not panic, and it replies to a request just once.
func FuzzServer(f *testing.F) {
	start := func(requests *[][]byte) *world {
		w := newWorld(small, 1, 1, 2)
		w.share(w.Machines[0], "a")
		w.await(w.start(w.Machines[0], func(j *job, c *replica.Client) {
			c.Link = recorder{c.Link, requests}
			changes := replica.Changes{Publisher: "a", Put: []replica.Document{version{1, 3, 3}.document("0")}, Mirror: true}
			if _, j.err = c.Publish(changes, func(int) {}); j.err != nil {
				f.Fatal(j.err)
			}
			c.Gather(func(string) []byte { return []byte("?") })
			for _, q := range []question{{word: "red", withRows: true}, {cells: 1}} {
				if answer, err := c.Search(q.query()); err != nil || len(answer.Matches) != 1 {
					f.Fatal(answer, err)
				}
			}
		}))
		return w
	}
	var seeds [][]byte
	start(&seeds)
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		w := start(new([][]byte))
		replies := 0
		w.Machines[0].Server.Answer(frame, func([]byte) { replies++ })
		w.Machines[0].Server.Receive(frame)
		if w.Run(5 * time.Second); replies != 1 {
			t.Errorf("got %d replies", replies)
		}
	})
}
