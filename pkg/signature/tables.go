package signature

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/parallel"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Input is a table of bags or vectors, and the model to encode it with.
type Input struct {
	Table  table.Table
	Layout *ingest.VectorLayout
	Model  *model.Model
}

// lot is some rows and their vectors: the unit of work of one core.
type lot struct {
	rest    table.Batch
	vectors ingest.Vectors
}

// stream encodes lots of at most maxRows rows on all cores, and puts the new columns after the id.
func (in Input) stream(meta table.Meta, maxRows int, encode func(lot) []table.Column) (table.Table, error) {
	t, err := ingest.WithIDs(in.Table)
	if err = cmp.Or(err, in.Model.Accept(t, in.Layout)); err != nil {
		return table.Table{}, err
	}
	finish := func(l lot) (table.Batch, error) {
		encoded := table.NewBatch(l.rest.Column(t.Meta.IDColumn)).With(encode(l)...)
		return encoded.With(l.rest.Without(encoded.Names()...).Columns()...), nil
	}
	lots := func(yield func(lot, error) bool) {
		for b, err := range t.Batches {
			var v ingest.Vectors
			if err == nil {
				v, err = in.Layout.Read(b)
			}
			if err = cmp.Or(err, in.Model.Accept(t, in.Layout)); err != nil {
				yield(lot{}, err)
				return
			}
			rest := b.Without(in.Layout.Columns...)
			for lo := 0; lo < b.Rows(); lo += maxRows {
				hi := min(lo+maxRows, b.Rows())
				if !yield(lot{rest.Slice(lo, hi), v.Part(lo, hi)}, nil) {
					return
				}
			}
		}
	}
	meta.IDColumn = t.Meta.IDColumn
	schema, _ := finish(lot{t.Schema.Without(in.Layout.Columns...), ingest.Vectors{Offsets: []int{0}}})
	return table.Table{Name: t.Name, Meta: meta, Schema: schema, Batches: parallel.Map(lots, parallel.Workers(), finish)}, nil
}

func (in Input) meta(kind table.Kind, settings map[string]any) table.Meta {
	stages := in.Table.Meta.After(in.Model.Meta.Stages...).After(table.Stage{Command: "encode", Settings: settings}).Stages
	return table.Meta{Kind: kind, Stages: stages}
}

// Encode gives each bag its signature. Other columns pass through.
func Encode(in Input, e Encoder) (table.Table, error) {
	if !in.Layout.IsBags {
		return table.Table{}, in.Table.Errorf("%w: it holds one vector a row, not bags (extract makes those)", table.ErrWrongKind)
	}
	words := in.Model.Words()
	dim := e.Dim(words)
	if dim > table.MaxDim {
		return table.Table{}, fmt.Errorf("%s: its signatures would have dimension %d, past the limit of %d", in.Model.Name, dim, table.MaxDim)
	}
	meta := in.meta(table.KindVectors, e.Settings())
	meta.Similarity, meta.Space.Fingerprint = string(search.Cosine), fingerprint{words, e}.String()
	quantizer := kernel.NewQuantizer(words)
	return in.stream(meta, max(1, table.BatchBytes/4/dim), func(l lot) []table.Column {
		signatures := vec.Matrix{Dim: dim, Floats: make([]float32, l.rest.Rows()*dim)}
		nearest := make([]int32, l.vectors.Rows())
		for row := range l.rest.Rows() {
			if bag := l.vectors.Of(row); bag.Rows() > 0 {
				quantizer.Nearest(bag, nearest[:bag.Rows()], nil)
				e.Encode(signatures.Slice(row, row+1).Floats, bag, words, nearest[:bag.Rows()])
			}
		}
		return []table.Column{table.NewVectors(table.Vector, signatures)}
	})
}

// Assign gives each vector its nearest word and the squared distance to it. A bag gets a list of each.
func Assign(in Input) (table.Table, error) {
	quantizer := kernel.NewQuantizer(in.Model.Words())
	meta := in.meta(table.KindAssignments, map[string]any{"encoder": "assign"})
	return in.stream(meta, 1<<20, func(l lot) []table.Column {
		n := l.vectors.Rows()
		nearest, words, distances := make([]int32, n), make([]uint32, n), make([]float32, n)
		if n > 0 {
			quantizer.Nearest(l.vectors.Matrix, nearest, distances)
		}
		for i, word := range nearest {
			words[i] = uint32(word)
		}
		columns := []table.Column{table.NewNumbers(model.WordColumn, words), table.NewNumbers("distance", distances)}
		if in.Layout.IsBags {
			for i, c := range columns {
				columns[i] = table.NewLists(c.Name(), c, l.vectors.Offsets)
			}
		}
		return columns
	})
}

// fingerprint is all that decides which signatures can be compared.
type fingerprint struct {
	words   vec.Matrix
	encoder Encoder
}

func (f fingerprint) Encode(e *wire.Encoder) {
	settings, _ := json.Marshal(f.encoder.Settings()) // plain values cannot fail
	e.Bytes(settings)
	e.Uint(uint64(f.words.Dim))
	e.Float32s(f.words.Floats...)
}

func (f fingerprint) String() string { return fmt.Sprintf("%016x", xxh3.Hash(wire.Marshal(f))) }
