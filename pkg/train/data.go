package train

import (
	"maps"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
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
	store  *spill.Store
}

// Load reads a table of bags or vectors. The network is the nodes that hold rows, and those that
// partition left without any.
func Load(t table.Table, layout *ingest.VectorLayout) (*Data, error) { return LoadWithin(t, layout, 0) }

// LoadWithin is Load within a budget of memory in bytes, past which vectors are kept on disk.
func LoadWithin(t table.Table, layout *ingest.VectorLayout, memory int) (*Data, error) {
	d := &Data{Table: t, Layout: layout, store: spill.NewStore(memory)}
	byNode, hasBytes, hasFloats := map[uint32]vec.Blocks{}, false, false
	for share, err := range layout.Shares(t) {
		if err != nil {
			return nil, err
		}
		for i, block := range share.Vectors {
			hasBytes, hasFloats = hasBytes || block.IsBytes(), hasFloats || !block.IsBytes()
			if share.Vectors[i], err = d.store.Keep(block); err != nil {
				return nil, err
			}
		}
		byNode[share.Node] = append(byNode[share.Node], share.Vectors...)
	}
	if t.Schema.Has(table.Node) {
		for node := range min(t.Meta.Nodes, table.MaxNodes) {
			byNode[node] = append(byNode[node], nil...)
		}
	}
	d.Nodes = slices.Sorted(maps.Keys(byNode))
	for _, node := range d.Nodes {
		d.Shards = append(d.Shards, byNode[node])
	}
	if d.all().Rows() == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	if hasBytes && hasFloats {
		return d, d.rewrite(vec.Matrix.Widened)
	}
	return d, nil
}

// OnDisk reports whether some vectors did not fit in memory.
func (d *Data) OnDisk() bool { return d.store.OnDisk() }

// rewrite replaces each block by f of it.
func (d *Data) rewrite(f func(vec.Matrix) vec.Matrix) error {
	d.store.Replacing()
	for _, shard := range d.Shards {
		for blocks := range slices.Chunk(shard, parallel.Workers()) {
			parallel.For(len(blocks), func(_, i int) { blocks[i] = f(blocks[i]) })
			for i, block := range blocks {
				var err error
				if blocks[i], err = d.store.Keep(block); err != nil {
					return err
				}
			}
			spill.Trim()
		}
	}
	return nil
}

func (d *Data) all() vec.Blocks { return slices.Concat(d.Shards...) }

// Suit prepares the vectors for a codebook whose cells serve a metric, and returns the similarity that
// the codebook must record. Under a cosine or an inner product, only their directions are left.
func (d *Data) Suit(asked search.Metric) (similarity string, err error) {
	metric, err := d.Table.Metric(asked)
	if err == nil && (metric == search.Cosine || metric == search.Dot) {
		err = d.rewrite(linalg.UnitRows)
	}
	return string(metric), err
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
