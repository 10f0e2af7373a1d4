package share

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Holding is the sparse signatures of one machine. Goroutines may share it.
type Holding struct {
	*collection.Collection
	// Publisher is the name that a Request may give the machine.
	Publisher string
}

// Load reads a table of signatures into memory, and refuses any that it could not search.
func Load(t table.Table) (*Holding, error) {
	if t.Meta.Kind == table.KindInverted {
		return nil, t.Errorf("it is an inverted file; give the table of signatures that it was made from")
	}
	if err := collection.RequireSparse(t); err != nil {
		return nil, err
	}
	c, err := collection.Open(t, nil)
	if err != nil {
		return nil, err
	}
	_, err = c.Tags() // now, as an error may quote the table
	return &Holding{Collection: c}, cmp.Or(c.Form().CheckSearchable(), err)
}

// Answer gives the shortlist for an encoded Request.
func (h *Holding) Answer(request []byte) ([]byte, error) {
	d := wire.NewDecoder(request)
	r := decodeRequest(d)
	if err := d.Finish(); err != nil {
		return nil, fmt.Errorf("a malformed query: %w", err)
	}
	matches, err := h.search(r)
	if err != nil {
		return nil, err
	}
	var rows bytes.Buffer
	asked := h.askedColumns(r).Take(batch.Map(matches, func(m search.Match) int { return m.Row }))
	if err := table.Write(&rows, table.Arrow, table.Of(table.Meta{}, asked)); err != nil {
		return nil, err
	}
	return wire.Marshal(shortlist{len(h.IDs), matches, rows.Bytes()}), nil
}

func (h *Holding) search(r Request) ([]search.Match, error) {
	// The path of a machine's file is its own business.
	ours := h.Form()
	ours.Name = "the collection"
	theirs := table.VectorType{Name: "the query", Dim: r.Format.Dim(), Space: table.Space{Fingerprint: r.Fingerprint}}
	if err := ours.Accept(collection.Form{VectorType: theirs, IsSparse: true, Format: r.Format}); err != nil {
		return nil, err
	}
	lacks, err := h.Lacking(r.Words)
	if err != nil {
		return nil, err
	}
	if r.Publisher != "" && r.Publisher != h.Publisher {
		r.Exclude = nil
	}
	options := r.options()
	options.Points = r.Points
	options.Skip = func(_, row int) bool { return lacks(row) || slices.Contains(r.Exclude, h.IDs[row]) }
	shortlists, err := search.Shortlists(h.Sparse, []search.Sparse{r.Signature}, options)
	return shortlists[0], err
}

// askedColumns has the ids first.
func (h *Holding) askedColumns(r Request) table.Batch {
	// Full signatures keep their bags' keypoints, which outline a photo.
	rows := h.Rows.Without(table.Keypoints)
	if !r.AllColumns {
		rows = table.NewBatch(rows.Select(slices.DeleteFunc(r.Columns, func(name string) bool { return !rows.Has(name) })...)...)
	}
	id := h.Table.Meta.IDColumn
	return table.NewBatch(h.Rows.Column(id)).With(rows.Without(id).Columns()...)
}
