package share

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Simulation is Machines within one process.
type Simulation struct {
	holdings []*Holding
	// isNetwork says that the holdings are nodes', so that asking them has a cost.
	isNetwork bool
	down      int
}

// Simulate makes a machine of each node's rows in each collection. One without nodes is searched as it is.
func Simulate(collections []*collection.Collection) (*Simulation, error) {
	s := new(Simulation)
	for _, c := range collections {
		if !c.Rows.Has(table.Node) {
			s.holdings = append(s.holdings, &Holding{Collection: c})
		} else if err := s.addNodes(c); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Simulation) addNodes(c *collection.Collection) error {
	nodes, err := ingest.Nodes(c.Rows)
	if err != nil {
		return err
	}
	rowsOf := map[uint32][]int{}
	for row, node := range nodes {
		rowsOf[node] = append(rowsOf[node], row)
	}
	for _, node := range slices.Sorted(maps.Keys(rowsOf)) {
		holding, err := Load(c.Take(rowsOf[node]))
		if err != nil {
			return err
		}
		holding.Publisher = fmt.Sprint("node ", node)
		s.holdings = append(s.holdings, holding)
	}
	s.isNetwork = true
	return nil
}

// Crash takes a share of the machines down. One always stays up.
func (s *Simulation) Crash(share float64, seed uint64) {
	machines := len(s.holdings)
	s.down = max(0, min(int(math.Round(share*float64(machines))), machines-1))
	up := random.New(seed, "crash", 0).Perm(machines)[s.down:]
	slices.Sort(up)
	s.holdings = batch.Map(up, func(i int) *Holding { return s.holdings[i] })
}

// Ask implements Machines. The request goes straight to each machine, also to those that are down.
func (s *Simulation) Ask(request []byte) (Round, error) {
	round := Round{Replies: make([]Reply, len(s.holdings)), Complete: s.down == 0}
	errs := make([]error, len(s.holdings))
	parallel.For(len(s.holdings), func(_, i int) {
		round.Replies[i].Publisher = s.holdings[i].Publisher
		round.Replies[i].Body, errs[i] = s.holdings[i].Answer(request)
	})
	if s.isNetwork {
		asked := int64(len(s.holdings) + s.down)
		round.Cost = overlay.Cost{Hops: 2, Messages: asked + int64(len(round.Replies)), Bytes: asked * int64(len(request))}
		for _, reply := range round.Replies {
			round.Cost.Bytes += int64(len(reply.Body))
		}
	}
	return round, cmp.Or(errs...)
}
