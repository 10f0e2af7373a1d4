package gossip_test

import (
	"math"
	"slices"
	"testing"

	"gossipdex/internal/random"
	"gossipdex/internal/sim"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// number is a gossip.Sum.
type number struct{ value float64 }

func (n *number) Encode(e *wire.Encoder) { e.Float64s(n.value) }
func (*number) Recycle()                 {}
func (n *number) Add(other gossip.Sum)   { n.value += other.(*number).value }
func (n *number) Scale(factor float64)   { n.value *= factor }
func (n *number) Clone() gossip.Sum      { return &number{n.value} }

// averager estimates the mean of the nodes' own numbers, and converges at the iteration that it is told to.
type averager struct {
	own       float64
	converges int
	estimates []float64
}

func (*averager) Zero() gossip.Sum      { return &number{} }
func (a *averager) Measure() gossip.Sum { return &number{a.own} }

func (a *averager) Update(share gossip.Share, iteration, _ int) bool {
	a.estimates = append(a.estimates, share.Sum.(*number).value/share.Weight)
	return iteration == a.converges
}

func TestPushSumFindsTheMeanAndOneNodeEndsTheRun(t *testing.T) {
	const size = 41
	network := sim.New(size, sim.Conditions{}, 1, 1)
	var nodes []gossip.Node
	var averagers []*averager
	for i := range size {
		averagers = append(averagers, &averager{own: float64(i), converges: 2 + 100*i})
		nodes = append(nodes, gossip.NewSumWeight(gossip.SumWeightConfig{
			Port: network.Port(i), Work: averagers[i], Exchange: gossip.PushSum, Messages: 60, Iterations: 50, Rand: random.New(1, "node", i),
		}))
	}
	network.Run(nodes)
	for i, a := range averagers {
		if len(a.estimates) != 4 || slices.ContainsFunc(a.estimates, func(mean float64) bool { return math.Abs(mean-20) > 0.01 }) {
			t.Errorf("node %d estimated %v, want 20 four times", i, a.estimates)
		}
	}
}
