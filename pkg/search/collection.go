package search

import (
	"cmp"
	"iter"
	"slices"

	"gossipdex/pkg/ingest"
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
func Open(t table.Table, find func(table.Table) (*ingest.VectorLayout, error)) (*Collection, error) {
	if !IsSparse(t) {
		layout, err := find(t)
		if err != nil {
			return nil, err
		}
		return Load(t, layout)
	}
	c := &Collection{sparse: &sparseSet{areSigns: !t.Schema.Has(residualsColumn)}}
	if err := c.read(t, c.sparse.read); err != nil {
		return nil, err
	}
	c.Dim = c.sparse.dim()
	return c, nil
}

// Load reads dense signatures, or any table with one vector a row. Two rows with one id are an error.
func Load(t table.Table, layout *ingest.VectorLayout) (*Collection, error) {
	if layout.IsBags {
		return nil, t.Errorf("%w: it holds bags, not signatures (encode makes those)", table.ErrWrongKind)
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
	if c.Table, err = ingest.WithIDs(t); err != nil {
		return err
	}
	rest, err := c.Table.Map(takeSignatures)
	if err != nil {
		return err
	}
	if c.Rows, err = rest.ReadAll(); err != nil {
		return err
	}
	c.IDs, err = ingest.UniqueIDs(c.Table, c.Rows)
	return err
}

// Metric is ASMK for sparse signatures, and what MetricOf says for dense ones.
func (c *Collection) Metric(asked Metric) (Metric, error) {
	switch {
	case c.sparse == nil:
		return MetricOf(c.Table, asked)
	case asked != "" && asked != ASMK:
		return "", c.Table.Errorf("it holds sparse signatures, which %s cannot compare", asked)
	default:
		return ASMK, nil
	}
}

// form says how the signatures are stored, for messages.
func (c *Collection) form() string {
	switch {
	case c.sparse == nil:
		return "dense signatures"
	case c.sparse.areSigns:
		return "binary sparse signatures"
	default:
		return string(KindSparse)
	}
}

// Accept returns an error unless queries can be compared with the collection.
func (c *Collection) Accept(queries *Collection) error {
	mine, theirs := c.Table.Meta.Space, queries.Table.Meta.Space
	switch {
	case c.form() != queries.form():
		return queries.Table.Errorf("it holds %s, but %s holds %s", queries.form(), c.Table.Name, c.form())
	case c.Dim != queries.Dim && c.Dim != 0 && queries.Dim != 0:
		return queries.Table.Errorf("its vectors have dimension %d, but those of %s have dimension %d", queries.Dim, c.Table.Name, c.Dim)
	case mine.Conflicts(theirs):
		return queries.Table.Errorf("it holds %s, but %s holds %s: they were not made by one model with the same options", theirs, c.Table.Name, mine)
	}
	return nil
}

// Search returns the matches of each dense query, best first.
func (c *Collection) Search(queries vec.Matrix, o Options) [][]Match {
	scanner := NewScanner(queries, o)
	for _, block := range c.Vectors {
		scanner.Add(block)
	}
	return scanner.Matches()
}

// SearchRows yields, in order, each row of queries that isAsked accepts (all, if that is nil) and its
// matches. The collection must Accept the queries. Options.Skip is given rows of queries.
func (c *Collection) SearchRows(queries *Collection, isAsked func(row int) bool, o Options) iter.Seq2[int, []Match] {
	var rows []int
	for row := range queries.IDs {
		if isAsked == nil || isAsked(row) {
			rows = append(rows, row)
		}
	}
	// Queries go in lots, so that memory grows with the collection and not with its square.
	const matchesAtOnce, coordinatesAtOnce = 4 << 20, 16 << 20
	kept := min(len(c.IDs), cmp.Or(o.Top, len(c.IDs)))
	step := max(1, min(matchesAtOnce/max(1, kept), coordinatesAtOnce/max(1, queries.Dim)))
	return func(yield func(int, []Match) bool) {
		for lot := range slices.Chunk(rows, step) {
			inLot := o
			if o.Skip != nil {
				inLot.Skip = func(query, row int) bool { return o.Skip(lot[query], row) }
			}
			for i, matches := range c.searchLot(queries, lot, inLot) {
				if !yield(lot[i], matches) {
					return
				}
			}
		}
	}
}

func (c *Collection) searchLot(queries *Collection, rows []int, o Options) [][]Match {
	if c.sparse == nil {
		lot := make(vec.Blocks, len(rows))
		for i, row := range rows {
			lot[i] = queries.Vectors.Row(row)
		}
		return c.Search(lot.Joined(), o)
	}
	lot := make([]Sparse, len(rows))
	for i, row := range rows {
		lot[i] = queries.sparse.signatures[row]
	}
	return c.sparse.search(lot, o)
}
