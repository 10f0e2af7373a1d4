package collection

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Collection is a table of signatures, held in memory or read from an inverted file as needed. Goroutines may share it.
type Collection struct {
	// Table gives the name and description; its batches are used up.
	Table table.Table
	// Rows holds every column but the vectors.
	Rows table.Batch
	IDs  []string
	// Vectors is empty if the signatures are sparse.
	Vectors vec.Blocks
	Dim     int
	// Sparse is nil if they are dense.
	Sparse search.InvertedFile
	// InMemory is the same as Sparse, unless that is on disk.
	InMemory *search.Inverted

	tagsOnce sync.Once
	tags     []keywords.Set
	tagsErr  error
}

// Open reads sparse signatures, or else the dense ones that find locates.
func Open(t table.Table, find Finder) (*Collection, error) {
	if !IsSparse(t) {
		layout, err := find(t)
		if err != nil {
			return nil, err
		}
		return load(t, layout)
	}
	c, reader := &Collection{}, sparseReader{formatOf(t)}
	var all []search.Sparse
	err := c.read(t, func(b table.Batch) (table.Batch, error) {
		signatures, rest, err := reader.read(b)
		all = append(all, signatures...)
		return rest, err
	})
	if err != nil {
		return nil, err
	}
	c.InMemory = search.Invert(all, reader.format)
	c.Sparse = c.InMemory
	c.Dim = reader.format.Dim()
	return c, nil
}

// RefuseBags returns an error unless the table has one vector a row.
func RefuseBags(t table.Table, layout *ingest.VectorLayout) error {
	if layout.IsBags {
		return t.Errorf("%w: it holds bags, not signatures (encode vlad makes those)", table.ErrWrongKind)
	}
	return nil
}

// load reads dense signatures, or any table with one vector a row. Two rows with one id are an error.
func load(t table.Table, layout *ingest.VectorLayout) (*Collection, error) {
	if err := RefuseBags(t, layout); err != nil {
		return nil, err
	}
	t.Meta.Space = layout.Space
	c := &Collection{}
	err := c.read(t, func(b table.Batch) (table.Batch, error) {
		v, err := layout.Read(b)
		if v.Rows() > 0 {
			c.Vectors = append(c.Vectors, v.Matrix)
		}
		return b.Without(layout.Columns...), err
	})
	if err != nil {
		return nil, err
	}
	c.Dim = layout.Dim()
	return c, nil
}

// read keeps the columns that takeSignatures leaves of each batch.
func (c *Collection) read(t table.Table, takeSignatures func(table.Batch) (table.Batch, error)) (err error) {
	c.Table, err = ingest.WithIDs(t)
	if err != nil {
		return err
	}
	rest, err := c.Table.Map(takeSignatures)
	if err != nil {
		return err
	}
	c.Rows, err = rest.ReadAll()
	if err != nil {
		return err
	}
	c.IDs, err = ingest.UniqueIDs(c.Table, c.Rows)
	return err
}

// Metric is ASMK for sparse signatures, and what the table says for dense ones.
func (c *Collection) Metric(asked search.Metric) (search.Metric, error) {
	switch {
	case c.Sparse == nil:
		return c.Table.Metric(asked)
	case asked != "" && asked != search.ASMK:
		return "", c.Table.Errorf("it holds sparse signatures, which %s cannot compare", asked)
	default:
		return search.ASMK, nil
	}
}

// scan returns the matches of each dense query, best first.
func (c *Collection) scan(queries vec.Matrix, o search.Options) [][]search.Match {
	scanner := search.NewScanner(queries, o)
	for _, block := range c.Vectors {
		scanner.Add(block)
	}
	return scanner.Matches()
}

// SearchRows yields, in order, each row of queries that isAsked accepts (all, if that is nil) and its
// shortlist, which Options.Settle makes its answer. Both collections are from Open, and this one's Form must
// Accept the other's. Options.Skip is given rows of queries.
func (c *Collection) SearchRows(queries *Collection, isAsked func(row int) bool, o search.Options) iter.Seq2[int, []search.Match] {
	var rows []int
	for row := range queries.IDs {
		if isAsked == nil || isAsked(row) {
			rows = append(rows, row)
		}
	}
	// Queries go in batches, so that memory grows with the collection and not with its square.
	const matchesAtOnce, coordinatesAtOnce = 4 << 20, 16 << 20
	kept := min(len(c.IDs), cmp.Or(o.Top, len(c.IDs)))
	step := max(1, min(matchesAtOnce/max(1, kept), coordinatesAtOnce/max(1, queries.Dim)))
	return func(yield func(int, []search.Match) bool) {
		for batch := range slices.Chunk(rows, step) {
			inBatch := o
			if o.Skip != nil {
				inBatch.Skip = func(query, row int) bool { return o.Skip(batch[query], row) }
			}
			for i, matches := range c.searchBatch(queries, batch, inBatch) {
				if !yield(batch[i], matches) {
					return
				}
			}
		}
	}
}

func (c *Collection) searchBatch(queries *Collection, rows []int, o search.Options) [][]search.Match {
	if c.Sparse == nil {
		batch := make(vec.Blocks, len(rows))
		for i, row := range rows {
			batch[i] = queries.Vectors.Row(row)
		}
		return c.scan(batch.Joined(), o)
	}
	batch := make([]search.Sparse, len(rows))
	for i, row := range rows {
		batch[i] = queries.InMemory.Signatures[row]
	}
	shortlists, _ := search.Shortlists(c.InMemory, batch, o) // only a disk can fail
	return shortlists
}

// Finder says where a table has its dense vectors.
type Finder = func(table.Table) (*ingest.VectorLayout, error)

// SharingOrigin centres the tables that find locates on one origin, chosen by the first, if they are to
// be searched by distance, as t is under the metric asked for.
func SharingOrigin(find Finder, t table.Table, asked search.Metric) Finder {
	metric, _ := t.Metric(asked) // the search reports an error
	var first *ingest.VectorLayout
	return func(t table.Table) (*ingest.VectorLayout, error) {
		layout, err := find(t)
		if err == nil && metric == search.L2 {
			layout.Chooses = first == nil
			first = cmp.Or(first, layout)
			layout.Origin = first.Origin
		}
		return layout, err
	}
}
