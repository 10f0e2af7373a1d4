package train

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/linalg"
	"gossipdex/pkg/model"
	"gossipdex/pkg/parallel"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Data is the vectors of a whole network, as bytes if all are whole numbers from 0 to 255.
type Data struct {
	// Table gives the name and description; its batches are used up.
	Table  table.Table
	Layout *ingest.VectorLayout
	// Nodes holds the nodes' numbers in order, and Shards the vectors of each.
	Nodes  []uint32
	Shards []vec.Blocks
}

// Load reads a table of bags or vectors. The network is the nodes that hold rows, and those that
// partition left without any.
func Load(t table.Table, layout *ingest.VectorLayout) (*Data, error) {
	byNode, hasFloats := map[uint32]vec.Blocks{}, false
	for share, err := range layout.Shares(t) {
		if err != nil {
			return nil, err
		}
		byNode[share.Node] = append(byNode[share.Node], share.Vectors...)
		hasFloats = hasFloats || len(share.Vectors) > 0 && !share.Vectors[0].IsBytes()
	}
	if dealt, err := strconv.Atoi(fmt.Sprint(t.Meta.Settings()["nodes"])); err == nil && t.Schema.Has(table.Node) {
		for node := range uint32(max(0, min(dealt, table.MaxNodes))) {
			byNode[node] = append(byNode[node], nil...)
		}
	}
	d := &Data{Table: t, Layout: layout, Nodes: slices.Sorted(maps.Keys(byNode))}
	for _, node := range d.Nodes {
		shard := byNode[node]
		if hasFloats {
			for i, block := range shard {
				shard[i] = block.Widened()
			}
		}
		d.Shards = append(d.Shards, shard)
	}
	if d.all().Rows() == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	return d, nil
}

func (d *Data) all() vec.Blocks { return slices.Concat(d.Shards...) }

// Suit prepares the vectors for a codebook whose cells serve a metric, and returns the similarity that
// the codebook must record. Under a cosine or an inner product, only their directions are left.
func (d *Data) Suit(asked search.Metric) (similarity string, err error) {
	metric, err := search.MetricOf(d.Table, asked)
	if metric == search.Cosine || metric == search.Dot {
		d.toUnitLength()
	}
	return string(metric), err
}

func (d *Data) toUnitLength() {
	for _, shard := range d.Shards {
		parallel.For(len(shard), func(_, i int) { shard[i] = linalg.UnitRows(shard[i]) })
	}
}

// ReadStart reads the words to start from: a codebook, or any table with one vector a row.
func ReadStart(t table.Table) (*model.Model, error) {
	if model.IsCodebook(t) {
		return model.Read(t)
	}
	layout, err := ingest.FindVectors(t, ingest.Options{})
	if err != nil {
		return nil, err
	}
	var words vec.Matrix
	for b, err := range t.Batches {
		if err != nil {
			return nil, err
		}
		v, err := layout.Read(b)
		if err != nil {
			return nil, err
		}
		words = words.Append(v.Widened())
	}
	if words.Rows() == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	m := model.OfWords(words)
	m.Name, m.Meta.Space = t.Name, layout.Space
	return m, nil
}
