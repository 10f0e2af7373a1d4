// Package collection reads tables of signatures, dense or sparse, into memory for package search, and
// names the columns and settings by which encode describes them to the later stages.
package collection

import (
	"cmp"
	"iter"
	"slices"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Collection is a table of signatures, held in memory.
type Collection struct {
	// Table gives the name and description; its batches are used up.
	Table table.Table
	// Rows holds every column but the vectors.
	Rows table.Batch
	IDs  []string
	// Vectors is empty if the signatures are sparse.
	Vectors vec.Blocks
	Dim     int
	sparse  *sparseSet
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
	c := &Collection{sparse: &sparseSet{format: search.SparseFormat{Binary: !t.Schema.Has(residualsColumn)}}}
	if err := c.read(t, c.sparse.read); err != nil {
		return nil, err
	}
	c.Dim = c.sparse.format.Dim()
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
	case c.sparse == nil:
		return c.Table.Metric(asked)
	case asked != "" && asked != search.ASMK:
		return "", c.Table.Errorf("it holds sparse signatures, which %s cannot compare", asked)
	default:
		return search.ASMK, nil
	}
}

// form says how the signatures are stored, for messages.
func (c *Collection) form() string {
	switch {
	case c.sparse == nil:
		return "dense signatures"
	case c.sparse.format.Binary:
		return "binary sparse signatures"
	default:
		return string(KindSparse)
	}
}

// Accept returns an error unless queries can be compared with the collection.
func (c *Collection) Accept(queries *Collection) error {
	if c.form() != queries.form() {
		return queries.Table.Errorf("it holds %s, but %s holds %s", queries.form(), c.Table.Name, c.form())
	}
	return c.Table.VectorType(c.Dim).Accept(queries.Table.VectorType(queries.Dim))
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
// matches. The collection must Accept the queries. Options.Skip is given rows of queries.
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
	if c.sparse == nil {
		batch := make(vec.Blocks, len(rows))
		for i, row := range rows {
			batch[i] = queries.Vectors.Row(row)
		}
		return c.scan(batch.Joined(), o)
	}
	batch := make([]search.Sparse, len(rows))
	for i, row := range rows {
		batch[i] = queries.sparse.signatures[row]
	}
	return c.sparse.search(batch, o)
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
