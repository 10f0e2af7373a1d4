package train

import (
	"maps"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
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
	// metric is what Suit was asked for.
	metric search.Metric

	// raw is nil once there are vectors. If a recipe made them, it was learnt under these settings and at
	// this cost, and a simulation's ledgers hold what that spent.
	raw         *raw
	preparation map[string]any
	recipeCost  model.Training
	ledgers     []privacy.Ledger
	// Remarks tell of what that recipe leaves aside.
	Remarks []string
}

// Load reads a table of bags or vectors. The network is the nodes that hold rows, and those that
// partition left without any. Values that need float64 are centred on the layout's Origin.
func Load(t table.Table, layout *ingest.VectorLayout) (*Data, error) {
	layout.Chooses = layout.Origin == nil
	return LoadWithin(t, layout, 0)
}

// LoadWithin is Load within a budget of memory in bytes, past which vectors are kept on disk. It
// leaves it to the layout whether they are centred.
func LoadWithin(t table.Table, layout *ingest.VectorLayout, memory int) (*Data, error) {
	d := &Data{Table: t, Layout: layout, store: spill.NewStore(memory)}
	byNode := map[uint32]vec.Blocks{}
	var hasBytes, hasFloats bool
	for share, err := range layout.Shares(t) {
		if err != nil {
			return nil, err
		}
		for _, block := range share.Vectors {
			hasBytes = hasBytes || block.IsBytes()
			hasFloats = hasFloats || !block.IsBytes()
		}
		if err := d.store.Keep(share.Vectors); err != nil {
			return nil, err
		}
		byNode[share.Node] = append(byNode[share.Node], share.Vectors...)
	}
	d.Nodes, d.Shards = inOrder(t, byNode)
	if d.all().Rows() == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	if hasBytes && hasFloats {
		return d, d.rewrite(vec.Matrix.Widened)
	}
	return d, nil
}

// inOrder lists the nodes of a table, those without rows too, and the shard of each.
func inOrder[S any](t table.Table, byNode map[uint32]S) (nodes []uint32, shards []S) {
	nodes = slices.Collect(maps.Keys(byNode))
	if t.Schema.Has(table.Node) {
		for node := range min(t.Meta.Nodes, table.MaxNodes) {
			nodes = append(nodes, node)
		}
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	return nodes, batch.Map(nodes, func(node uint32) S { return byNode[node] })
}

// OnDisk reports whether some vectors did not fit in memory.
func (d *Data) OnDisk() bool { return d.store.OnDisk() }

// rewrite replaces each block by f of it.
func (d *Data) rewrite(f func(vec.Matrix) vec.Matrix) error {
	d.store.Replacing()
	for _, shard := range d.Shards {
		for blocks := range slices.Chunk(shard, parallel.Workers()) {
			parallel.For(len(blocks), func(_, i int) { blocks[i] = f(blocks[i]) })
			if err := d.store.Keep(blocks); err != nil {
				return err
			}
			spill.Trim()
		}
	}
	return nil
}

func (d *Data) all() vec.Blocks { return slices.Concat(d.Shards...) }

func (d *Data) vectorType() table.VectorType { return d.Layout.Type(d.Table) }

// meta describes a model that a stage learnt on the data.
func (d *Data) meta(stage table.Stage) table.Meta {
	maps.Copy(stage.Settings, d.preparation)
	return table.Meta{Stages: d.Table.Meta.Stages, Space: d.Layout.Space}.After(stage)
}

// Suit prepares the vectors for a codebook whose cells serve a metric, which the codebook will record.
// Under a cosine or an inner product, only their directions are left.
func (d *Data) Suit(metric search.Metric) (err error) {
	d.metric, err = d.Table.Metric(metric)
	if err != nil || d.raw != nil || d.metric != search.Cosine && d.metric != search.Dot {
		return err
	}
	if err := d.recentre(nil); err != nil {
		return err
	}
	return d.rewrite(linalg.UnitRows)
}

// recentre puts the vectors about another origin. Angles need the true one, which is nil.
func (d *Data) recentre(origin []float64) error {
	from := d.Layout.Origin
	if slices.Equal(from, origin) {
		return nil
	}
	d.Layout.Origin = origin
	return d.rewrite(func(block vec.Matrix) vec.Matrix { return block.Recentred(from, origin) })
}

// LoadBags is Load with a block for each bag that is not empty.
func LoadBags(t table.Table, layout *ingest.VectorLayout) (*Data, error) {
	layout.Chooses = true
	return loadBags(t, layout, Load)
}

// LoadBagsAbout is LoadBags about a given origin, or none. Private training needs that, as a vector that had a
// say in the origin would change how all the others are rounded.
func LoadBagsAbout(t table.Table, layout *ingest.VectorLayout, origin []float64) (*Data, error) {
	layout.Origin, layout.Chooses = origin, false
	return loadBags(t, layout, func(t table.Table, layout *ingest.VectorLayout) (*Data, error) { return LoadWithin(t, layout, 0) })
}

func loadBags(t table.Table, layout *ingest.VectorLayout, load func(table.Table, *ingest.VectorLayout) (*Data, error)) (*Data, error) {
	t, layout, err := ingest.AsBags(t, layout)
	if err != nil {
		return nil, err
	}
	sizes := map[uint32][]int{}
	t, err = t.Map(func(b table.Batch) (table.Batch, error) {
		bags, err := b.Column(layout.Columns[0]).Parsed(table.JSONBag)
		if err != nil {
			return b, err
		}
		_, offsets, err := bags.Items()
		if err != nil || b.Rows() == 0 {
			return b, nil //nolint:nilerr // Load says it better
		}
		nodes, err := ingest.Nodes(b)
		for row, node := range nodes {
			if size := offsets[row+1] - offsets[row]; size > 0 {
				sizes[node] = append(sizes[node], size)
			}
		}
		return b, err
	})
	if err != nil {
		return nil, err
	}
	data, err := load(t, layout)
	if err != nil {
		return nil, err
	}
	for i, blocks := range data.Shards {
		data.Shards[i] = cut(blocks, sizes[data.Nodes[i]])
	}
	return data, nil
}

// cut divides blocks into pieces of the given sizes, none of which straddles two.
func cut(blocks vec.Blocks, sizes []int) (pieces vec.Blocks) {
	for _, block := range blocks {
		for lo := 0; lo < block.Rows(); lo, sizes = lo+sizes[0], sizes[1:] {
			pieces = append(pieces, block.Slice(lo, lo+sizes[0]))
		}
	}
	return pieces
}
