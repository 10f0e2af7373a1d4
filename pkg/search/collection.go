package search

import (
	"cmp"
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
	Rows    table.Batch
	IDs     []string
	Vectors vec.Blocks
	Dim     int
}

// Load reads signatures, or any table with one vector a row. Two rows with one id are an error.
func Load(t table.Table, layout *ingest.VectorLayout) (*Collection, error) {
	if layout.IsBags {
		return nil, t.Errorf("wrong kind of table: it holds bags, not signatures (encode makes those)")
	}
	t, err := ingest.WithIDs(t)
	if err != nil {
		return nil, err
	}
	t.Meta.Space = layout.Space
	c := &Collection{Table: t}
	rest, err := t.Map(func(b table.Batch) (table.Batch, error) {
		v, err := layout.Read(b)
		if v.Rows() > 0 {
			c.Vectors = append(c.Vectors, v.Matrix)
		}
		return b.Without(layout.Columns...), err
	})
	if err != nil {
		return nil, err
	}
	if c.Rows, err = rest.ReadAll(); err != nil {
		return nil, err
	}
	c.Dim = layout.Dim()
	c.IDs, err = ingest.UniqueIDs(t, c.Rows)
	return c, err
}

// Metric is asked if that is set, else the table's own similarity, else Cosine.
func (c *Collection) Metric(asked Metric) (Metric, error) {
	metric := cmp.Or(asked, Metric(c.Table.Meta.Similarity), Cosine)
	if !slices.Contains(Metrics, metric) {
		return "", c.Table.Errorf("its similarity %q is none of %v", metric, Metrics)
	}
	return metric, nil
}

// Accept returns an error unless queries can be compared with the collection.
func (c *Collection) Accept(queries *Collection) error {
	mine, theirs := c.Table.Meta.Space, queries.Table.Meta.Space
	switch {
	case c.Dim != queries.Dim && c.Dim != 0 && queries.Dim != 0:
		return queries.Table.Errorf("its vectors have dimension %d, but those of %s have dimension %d", queries.Dim, c.Table.Name, c.Dim)
	case mine.Conflicts(theirs):
		return queries.Table.Errorf("it holds %s, but %s holds %s: they were not made by one model with the same options", theirs, c.Table.Name, mine)
	}
	return nil
}

// Search returns the matches of each query, best first.
func (c *Collection) Search(queries vec.Matrix, o Options) [][]Match {
	scanner := NewScanner(queries, o)
	for _, block := range c.Vectors {
		scanner.Add(block)
	}
	return scanner.Matches()
}
