package chord

import (
	"math"

	"gossipdex/internal/batch"
	"gossipdex/internal/random"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
)

// Config is all that decides where things are stored.
type Config struct {
	Scheme          freecore.Scheme
	Nodes, Replicas int
	Seed            uint64 // of the nodes' ids, and of the node that publishes each document
}

// Network is a ring with a peer on each node. It never changes, so goroutines may share it.
type Network struct {
	config Config
	ring   *Ring
	views  []overlay.View
	live   []int
}

// New makes a network in which every node is up.
func New(config Config) (*Network, error) {
	ring, err := newRing(config.Nodes, config.Replicas, config.Seed)
	if err != nil {
		return nil, err
	}
	nodes := batch.Range(config.Nodes)
	return &Network{config: config, ring: ring, views: batch.Map(nodes, ring.View), live: nodes}, nil
}

// Crashed is the network, for searches only, after a share of its nodes went down. One always stays up.
func (n *Network) Crashed(share float64, seed uint64) *Network {
	nodes := n.config.Nodes
	down := min(int(math.Round(share*float64(nodes))), nodes-1)
	if down == 0 {
		return n
	}
	order := random.New(seed, "crash", 0).Perm(nodes)
	return &Network{config: n.config, ring: n.ring.Without(order[:down]), views: n.views, live: order[down:]}
}

// Holders is the nodes that keep a list: the first, and how many in a row round the ring.
func (n *Network) Holders(listID freecore.ListID) (first, count int) {
	return n.ring.Owner(listID.Key), n.ring.Owners(listID.Kind.Class())
}

// Search asks a query from a random live node, which the seed and the query's number pick.
func (n *Network) Search(lists freecore.Reader, query freecore.Query, seed uint64, number int) (freecore.Answer, overlay.Cost, error) {
	from := n.live[random.New(seed, "coordinator", number).IntN(len(n.live))]
	search, first, err := freecore.NewSearch(n.config.Scheme, query, n.views[from].Address())
	if err != nil {
		return freecore.Answer{}, overlay.Cost{}, err
	}
	cost, err := n.ring.Deliver(from, first, func(node int, delivered overlay.Envelope) ([]overlay.Envelope, error) {
		if delivered.Route == overlay.Reply {
			return search.Handle(delivered.Message), nil
		}
		return freecore.Serve(delivered, n.views[node], lists)
	})
	return search.Answer(), cost, err
}
