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
	// OwnCodebook has each row encoded with the codebook of its own node, as in the gossip paper.
	// Where nodes differ, a signature then tells which node made it.
	OwnCodebook bool
}

// OwnCodebookSetting is the setting that records Input.OwnCodebook.
const OwnCodebookSetting = "own_codebook"

// coder is a codebook that is ready for use.
type coder struct {
	words vec.Matrix
	*kernel.Quantizer
}

// run is successive rows of a lot that share a coder.
type run struct {
	coder
	first, end int
}

// runs cuts a lot by codebook.
func (in Input) runs(b table.Batch, shared coder) ([]run, error) {
	if !in.OwnCodebook || in.Model.Agreed() {
		return []run{{shared, 0, b.Rows()}}, nil
	}
	nodes, err := ingest.Nodes(b)
	var runs []run
	for row, node := range nodes {
		if row == 0 || node != nodes[row-1] {
			place, found := in.Model.Of(node)
			if !found {
				return nil, b.Errorf(row, "node %d has no codebook in %s", node, in.Model.Name)
			}
			runs = append(runs, run{coder: newCoder(in.Model.Codebooks[place].Words()), first: row})
		}
		runs[len(runs)-1].end = row + 1
	}
	return runs, err
}

func newCoder(words vec.Matrix) coder { return coder{words, kernel.NewQuantizer(words)} }

// lot is some rows and their vectors: the unit of work of one core.
type lot struct {
	rest    table.Batch
	vectors ingest.Vectors
	runs    []run
}

// stream encodes lots of at most maxRows rows on all cores, and puts the new columns after the id.
func (in Input) stream(meta table.Meta, maxRows int, encode func(lot) []table.Column) (table.Table, error) {
	t, err := ingest.WithIDs(in.Table)
	if err = cmp.Or(err, in.Model.Accept(t, in.Layout)); err != nil {
		return table.Table{}, err
	}
	if in.OwnCodebook && !in.Model.Agreed() && !t.Schema.Has(table.Node) {
		return table.Table{}, t.Errorf("it has no column %q, to say whose codebook is a row's own", table.Node)
	}
	shared := newCoder(in.Model.Words())
	finish := func(l lot) (_ table.Batch, err error) {
		if l.runs, err = in.runs(l.rest, shared); err != nil {
			return table.Batch{}, err
		}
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
				if !yield(lot{rest: rest.Slice(lo, hi), vectors: v.Part(lo, hi)}, nil) {
					return
				}
			}
		}
	}
	meta.IDColumn = t.Meta.IDColumn
	schema, err := finish(lot{rest: t.Schema.Without(in.Layout.Columns...), vectors: ingest.Vectors{Offsets: []int{0}}})
	return table.Table{Name: t.Name, Meta: meta, Schema: schema, Batches: parallel.Map(lots, parallel.Workers(), finish)}, err
}

func (in Input) meta(kind table.Kind, settings map[string]any) table.Meta {
	settings[OwnCodebookSetting] = in.OwnCodebook
	stages := in.Table.Meta.After(in.Model.Meta.Stages...).After(table.Stage{Command: "encode", Settings: settings}).Stages
	return table.Meta{Kind: kind, Stages: stages}
}

// Encode gives each bag its signature. Other columns pass through.
func Encode(in Input, e Encoder) (table.Table, error) {
	var err error
	if in.Table, in.Layout, err = ingest.AsBags(in.Table, in.Layout); err != nil {
		return table.Table{}, err
	}
	words := in.Model.Words()
	dim := e.Dim(words)
	if dim > table.MaxDim {
		return table.Table{}, fmt.Errorf("%s: its signatures would have dimension %d, past the limit of %d", in.Model.Name, dim, table.MaxDim)
	}
	meta := in.meta(table.KindVectors, e.Settings())
	meta.Similarity, meta.Space.Fingerprint = string(search.Cosine), fingerprint{in.codebooks(), e}.String()
	return in.stream(meta, max(1, table.BatchBytes/4/dim), func(l lot) []table.Column {
		signatures := vec.Matrix{Dim: dim, Floats: make([]float32, l.rest.Rows()*dim)}
		nearest := make([]int32, l.vectors.Rows())
		for _, r := range l.runs {
			for row := r.first; row < r.end; row++ {
				if bag := l.vectors.Of(row); bag.Rows() > 0 {
					r.Nearest(bag, nearest[:bag.Rows()], nil)
					e.Encode(signatures.Slice(row, row+1).Floats, bag, r.words, nearest[:bag.Rows()])
				}
			}
		}
		return []table.Column{table.NewVectors(table.Vector, signatures)}
	})
}

// Assign gives each vector its nearest word and the squared distance to it. A bag gets a list of each.
func Assign(in Input) (table.Table, error) {
	meta := in.meta(table.KindAssignments, map[string]any{"encoder": "assign"})
	return in.stream(meta, 1<<20, func(l lot) []table.Column {
		n := l.vectors.Rows()
		nearest, words, distances := make([]int32, n), make([]uint32, n), make([]float32, n)
		for _, r := range l.runs {
			if lo, hi := l.vectors.Offsets[r.first], l.vectors.Offsets[r.end]; hi > lo {
				r.Nearest(l.vectors.Slice(lo, hi), nearest[lo:hi], distances[lo:hi])
			}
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

// codebooks lists those in use.
func (in Input) codebooks() []model.Codebook {
	if in.OwnCodebook {
		return in.Model.Codebooks
	}
	return in.Model.Codebooks[:1]
}

// fingerprint is all that decides which signatures can be compared.
type fingerprint struct {
	codebooks []model.Codebook
	encoder   Encoder
}

func (f fingerprint) Encode(e *wire.Encoder) {
	settings, _ := json.Marshal(f.encoder.Settings()) // plain values cannot fail
	e.Bytes(settings)
	for _, c := range f.codebooks {
		e.Uint(uint64(len(c.Count)))
		e.Float32s(c.Mean...)
	}
}

func (f fingerprint) String() string { return fmt.Sprintf("%016x", xxh3.Hash(wire.Marshal(f))) }
