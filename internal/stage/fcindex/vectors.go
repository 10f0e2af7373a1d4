package fcindex

import (
	"cmp"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// IndexVectors makes the index of a table's vectors, less those that are marked as deleted. If the options name no
// metric, the table's own holds, if it has one.
func IndexVectors(t table.Table, find collection.Finder, o search.IndexOptions) (table.Table, error) {
	return indexVectors(t, find, o, false)
}

// indexVectors is told whether an earlier index has rounded the vectors' distances away, which they no longer show.
func indexVectors(t table.Table, find collection.Finder, o search.IndexOptions, wasBlurred bool) (table.Table, error) {
	metric, err := t.Metric(o.Metric)
	if err != nil {
		return table.Table{}, err
	}
	if wasBlurred && metric == search.L2 {
		return table.Table{}, t.Errorf("it kept too few digits for distances: run fcindex --metric l2 on the vectors themselves")
	}
	if o.Metric != "" || t.Meta.Similarity != "" {
		o.Metric = metric
	}
	if t.Meta.Similarity != string(search.Cosine128) { // which says what the bytes stand for, too
		t.Meta.Similarity = string(o.Metric)
	}
	f := &collection.VectorFile{Options: o, IsBlurred: wasBlurred, IsNumbered: t.Meta.IDColumn == ""}
	if t.Schema.Has(table.Deleted) {
		f.IsNumbered = false
		t, err = withoutDeleted(t)
		if err != nil {
			return table.Table{}, err
		}
	}
	layout, err := collection.SharingOrigin(find, t, o.Metric)(t)
	if err != nil {
		return table.Table{}, err
	}
	c, err := collection.Open(t, func(table.Table) (*ingest.VectorLayout, error) { return layout, nil })
	if err != nil {
		return table.Table{}, err
	}
	if c.Vectors.Rows() == 0 {
		return table.Table{}, t.Errorf("it has no vectors to index")
	}
	if !wasBlurred && layout.Blurred(0) >= 0 {
		err := layout.CheckPrecision(neighbourSquare(c.Vectors...))
		if err != nil && metric == search.L2 {
			return table.Table{}, t.Errorf("%w", err)
		}
		f.IsBlurred = err != nil
	}
	f.VectorIndex, err = search.IndexVectors(c.Vectors, o)
	if err != nil {
		return table.Table{}, t.Errorf("%w", err)
	}
	f.Origin = layout.Origin
	f.Table = c.Table
	f.Table.Meta = c.Table.Meta.After(table.Stage{Command: "fcindex", Settings: map[string]any{"index_k": o.Cells, "index_seed": o.Seed}})
	return f.Store(c.Rows.Without(collection.CellsColumn))
}

// withoutDeleted leaves the other rows the numbers that they had.
func withoutDeleted(t table.Table) (table.Table, error) {
	t, err := ingest.WithIDs(t)
	if err != nil {
		return table.Table{}, err
	}
	return t.Map(dropDeleted)
}

// UpdateVectors builds an index of vectors again, as it was built, from its rows and the changes.
func UpdateVectors(old *collection.VectorFile, changes Changes, find collection.Finder) (table.Table, Outcome, error) {
	if err := changes.gatherVectors(old, find); err != nil {
		return table.Table{}, Outcome{}, err
	}
	rows, rowsErr := old.Take(batch.Range(old.Rows()))
	vectors, err := old.Vectors()
	if err := cmp.Or(rowsErr, old.Explain(err)); err != nil {
		return table.Table{}, Outcome{}, err
	}
	t := table.Of(old.Table.Meta, rows.With(vectorColumn(vectors, old.Origin)))
	t.Name = old.Table.Name
	revised, outcome, err := UpdateTable(t, changes)
	if err != nil {
		return table.Table{}, Outcome{}, err
	}
	inColumn := func(t table.Table) (*ingest.VectorLayout, error) {
		return ingest.FindVectors(t, ingest.Options{VectorColumn: gatheredColumn})
	}
	index, err := indexVectors(revised, inColumn, old.Options, old.IsBlurred)
	return index, *outcome, err
}

// gatherVectors puts the vectors of the changes into one column, wherever their table had them.
func (c *Changes) gatherVectors(old *collection.VectorFile, find collection.Finder) error {
	if len(c.Put.IDs) == 0 {
		return nil
	}
	t := table.Of(c.Source.Meta, c.Put.Rows)
	t.Name = c.Source.Name
	put, err := collection.Open(t, old.Locate(find))
	if err != nil {
		return err
	}
	if err := (collection.Form{VectorType: old.Table.VectorType(old.Dim())}).Accept(put.Form()); err != nil {
		return err
	}
	c.Put.Rows = put.Rows.With(vectorColumn(put.Vectors.Joined(), old.Origin))
	c.Source.Meta.Space = old.Table.Meta.Space
	return nil
}

// gatheredColumn has the vectors during an update. The usual name may be that of another of the rows' columns.
const gatheredColumn = "indexed vector"

// vectorColumn holds floats, so that old and new vectors have one type. The index narrows them again.
func vectorColumn(vectors vec.Matrix, origin []float64) table.Column {
	return table.NewVectorsAbout(gatheredColumn, vectors.Widened(), origin)
}
