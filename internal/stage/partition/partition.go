// Package partition deals the rows of a table out to simulated nodes, so that a protocol can be tried
// on even and on skewed data. Deal adds the node column, and Split writes a file for each node.
package partition

import (
	"math"
	"math/rand/v2"
	"strings"

	"gossipdex/internal/labels"
	"gossipdex/internal/random"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// Method is a way of sharding.
type Method string

const (
	// Random gives all nodes the same number of rows, to within one. Successive rows with one id are
	// the vectors of one item, and count as one.
	Random Method = "random"
	// Label keeps each group on one node, and gives all nodes the same number of groups.
	Label Method = "label"
	// Cluster gives each node one k-means cell of the data: the most uneven case.
	Cluster Method = "cluster"
	// Dirichlet spreads each group over the nodes in shares drawn from a Dirichlet distribution.
	Dirichlet Method = "dirichlet"
)

// Methods lists them all.
var Methods = []Method{Random, Label, Cluster, Dirichlet}

// Options says how to deal.
type Options struct {
	Nodes  int
	By     Method
	Labels labels.Rule
	// Alpha is the concentration for Dirichlet: the smaller, the fewer nodes share a group.
	Alpha float64
	Seed  uint64
	// Vectors is where the table keeps its vectors, for Cluster.
	Vectors *ingest.VectorLayout
}

// placer gives each row of a batch its node. It is called on the batches in order.
type placer func(table.Batch) ([]uint32, error)

// Deal returns t with a node column, in place of any that it had.
func Deal(t table.Table, o Options) (table.Table, error) {
	if kind := t.Meta.Kind; kind == table.KindCodebook || kind == model.KindEncoder || kind == table.KindIndex {
		return table.Table{}, t.WrongKind("data to deal out", "") // their node column means something else
	}
	rng := random.New(o.Seed, "partition", 0)
	settings := map[string]any{"nodes": o.Nodes, "by": o.By, "partition_seed": o.Seed}
	labelsOf := func(b table.Batch) ([]string, error) { return o.Labels.Of(t, b) }
	var place placer
	switch o.By {
	case Random:
		place = byRuns(t.Meta.IDColumn, shuffledNodes(o.Nodes, rng))
	case Label:
		place = byLabel(labelsOf, keepGroups(shuffledNodes(o.Nodes, rng)))
	case Dirichlet:
		if o.Labels == "" && !t.Schema.Has(table.Label) {
			// All rows are one group, so that only the nodes' sizes differ.
			labelsOf = func(b table.Batch) ([]string, error) { return make([]string, b.Rows()), nil }
		}
		place, settings["alpha"] = byLabel(labelsOf, polyaUrns(o, rng)), o.Alpha
	case Cluster:
		var err error
		t, place, err = byCluster(t, o, rng)
		if err != nil {
			return table.Table{}, err
		}
	default:
		return table.Table{}, t.Errorf("unknown way of sharding %q", o.By)
	}
	t.Meta.Nodes = uint32(o.Nodes)
	t.Meta = t.Meta.After(table.Stage{Command: "partition", Settings: settings})
	return t.Map(func(b table.Batch) (table.Batch, error) {
		nodes, err := place(b)
		if err != nil {
			return table.Batch{}, err
		}
		return b.Without(table.Node).With(table.NewNumbers(table.Node, nodes)), nil
	})
}

// byLabel places each row by its label.
func byLabel(labelsOf func(table.Batch) ([]string, error), nodeOf func(label string) uint32) placer {
	return func(b table.Batch) ([]uint32, error) {
		rowLabels, err := labelsOf(b)
		if err != nil {
			return nil, err
		}
		nodes := make([]uint32, b.Rows())
		for row, label := range rowLabels {
			nodes[row] = nodeOf(label)
		}
		return nodes, nil
	}
}

// byRuns draws a node for each row whose id is not that of the row before.
func byRuns(idColumn string, draw func() uint32) placer {
	var node uint32
	var lastText string
	lastNumber := int64(math.MinInt64)
	return func(b table.Batch) ([]uint32, error) {
		ids := b.Column(idColumn)
		repeats := make([]bool, b.Rows())
		if numbers, ok := integerIDs(ids); ok { // several times quicker than formatting them
			markRepeats(repeats, numbers, &lastNumber, math.MinInt64)
		} else if texts, err := ids.Strings(); err == nil {
			markRepeats(repeats, texts, &lastText, "")
		}
		nodes := make([]uint32, b.Rows())
		for row, isRepeat := range repeats {
			if !isRepeat {
				node = draw()
			}
			nodes[row] = node
		}
		return nodes, nil
	}
}

// integerIDs leaves text alone, in which 1.0 and 1 are two ids.
func integerIDs(ids table.Column) (numbers []int64, ok bool) {
	if !ids.IsNumber() {
		return nil, false
	}
	numbers, err := table.Numbers[int64](ids)
	return numbers, err == nil
}

func markRepeats[T comparable](repeats []bool, ids []T, last *T, none T) {
	for row, id := range ids {
		repeats[row] = id == *last && id != none
		*last = id
	}
}

// shuffledNodes draws every node once, in random order, and then starts again.
func shuffledNodes(nodes int, rng *rand.Rand) (draw func() uint32) {
	order := make([]uint32, nodes)
	drawn := nodes
	return func() uint32 {
		if drawn == nodes {
			for i := range order {
				order[i] = uint32(i)
			}
			rng.Shuffle(nodes, func(i, j int) { order[i], order[j] = order[j], order[i] })
			drawn = 0
		}
		drawn++
		return order[drawn-1]
	}
}

// keepGroups draws a node for each new label, and for each row without one.
func keepGroups(draw func() uint32) func(label string) uint32 {
	nodeOf := map[string]uint32{}
	return func(label string) uint32 {
		node, known := nodeOf[label]
		if !known {
			node = draw()
			if label != "" {
				nodeOf[strings.Clone(label)] = node
			}
		}
		return node
	}
}

// polyaUrns sends a row where an earlier row of its group went, or with weight nodes × alpha to any
// node. That is exactly a draw from the group's Dirichlet shares, without holding those shares.
func polyaUrns(o Options, rng *rand.Rand) func(label string) uint32 {
	urns := map[string]*[]uint32{}
	return func(label string) uint32 {
		urn := urns[label]
		if urn == nil {
			urn = new([]uint32)
			urns[strings.Clone(label)] = urn
		}
		node := uint32(rng.IntN(o.Nodes))
		if pick := rng.Float64() * (float64(len(*urn)) + float64(o.Nodes)*o.Alpha); pick < float64(len(*urn)) {
			node = (*urn)[int(pick)]
		}
		*urn = append(*urn, node)
		return node
	}
}
