// Package encode is the stage of the command encode: it streams a table of bags or vectors past a
// model, on all cores, and records in the result what made it.
package encode

import (
	"cmp"
	"fmt"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Source is a table of bags or vectors.
type Source struct {
	Table  table.Table
	Layout *ingest.VectorLayout
	// usedUp names the columns that do not pass through, beside the vectors.
	usedUp []string
	// keepsVectors lets the vectors' columns pass through too.
	keepsVectors bool
}

// chunk is some rows and their vectors: the unit of work of one core.
type chunk struct {
	rows    table.Batch
	vectors ingest.Vectors
}

// transform is what a subcommand of encode does to a table.
type transform struct {
	meta table.Meta
	// takes is the vectors that the model is for.
	takes   table.VectorType
	maxRows int
	// columns makes the new columns of a chunk. Calls overlap.
	columns func(chunk) ([]table.Column, error)
}

// stream transforms chunks on all cores. The new columns follow the id and replace the vectors; others
// pass through.
func (s Source) stream(do transform) (table.Table, error) {
	t, err := ingest.WithIDs(s.Table)
	if err != nil {
		return table.Table{}, err
	}
	if err := do.takes.Accept(s.Layout.Type(t)); err != nil {
		return table.Table{}, err
	}
	finish := func(c chunk) (table.Batch, error) {
		columns, err := do.columns(c)
		if err != nil {
			return table.Batch{}, err
		}
		id := c.rows.Column(t.Meta.IDColumn)
		if table.NewBatch(columns...).Has(id.Name()) {
			return table.Batch{}, t.Errorf("its id column %q has the name of one that encode writes; rename it", id.Name())
		}
		if err := id.Complete(); err != nil {
			return table.Batch{}, err
		}
		kept := c.rows.Without(s.usedUp...).Without(id.Name())
		if !s.keepsVectors {
			kept = kept.Without(s.Layout.Columns...)
		}
		return table.NewBatch(id).With(columns...).Beside(kept), nil
	}
	chunks := func(yield func(chunk, error) bool) {
		for b, err := range t.Batches {
			var v ingest.Vectors
			if err == nil {
				v, err = s.Layout.Read(b)
			}
			// The schema may not have told the dimension.
			if err := cmp.Or(err, do.takes.Accept(s.Layout.Type(t))); err != nil {
				yield(chunk{}, err)
				return
			}
			for lo := 0; lo < b.Rows(); lo += do.maxRows {
				hi := min(lo+do.maxRows, b.Rows())
				if !yield(chunk{b.Slice(lo, hi), v.Part(lo, hi)}, nil) {
					return
				}
			}
		}
	}
	do.meta.IDColumn = t.Meta.IDColumn
	schema, err := finish(chunk{t.Schema, ingest.Vectors{Offsets: []int{0}}})
	return table.Table{Name: t.Name, Meta: do.meta, Schema: schema, Batches: parallel.Map(chunks, parallel.Workers(), finish)}, err
}

// meta describes what a model and an encoder's settings make of the table.
func (s Source) meta(kind table.Kind, model table.Meta, settings map[string]any) table.Meta {
	stages := s.Table.Meta.After(model.Stages...).After(table.Stage{Command: "encode", Settings: settings}).Stages
	return table.Meta{Kind: kind, Stages: stages, Nodes: s.Table.Meta.Nodes}
}

// fingerprint writes all that decides which outputs can be compared.
type fingerprint func(*wire.Encoder)

func (f fingerprint) Encode(e *wire.Encoder) { f(e) }

func (f fingerprint) String() string {
	buffer := make([]byte, 0, wire.Size(f))
	spill.Prefer(buffer)
	return fmt.Sprintf("%016x", xxh3.Hash(wire.Append(buffer, f)))
}
