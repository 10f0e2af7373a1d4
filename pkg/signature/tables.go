package signature

import (
	"encoding/json"
	"fmt"

	"gossipdex/internal/collection"
	"gossipdex/internal/linalg"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Input is a table of bags or vectors, and the codebook to encode it with.
type Input struct {
	Source
	Model *model.Model
	// OwnCodebook has each row encoded with the codebook of its own node, as in the gossip paper.
	// Where nodes differ, a signature then tells which node made it.
	OwnCodebook bool
}

// run is successive rows of a lot that share a vocabulary.
type run struct {
	*vocabulary
	first, end int
}

// runs cuts a lot by codebook.
func (in Input) runs(b table.Batch, shared *vocabulary) ([]run, error) {
	if !in.OwnCodebook || in.Model.Agreed() {
		return []run{{shared, 0, b.Rows()}}, nil
	}
	if !b.Has(table.Node) {
		return nil, in.Table.Errorf("it has no column %q, to say whose codebook is a row's own", table.Node)
	}
	nodes, err := ingest.Nodes(b)
	var runs []run
	for row, node := range nodes {
		if row == 0 || node != nodes[row-1] {
			place, found := in.Model.Of(node)
			if !found {
				return nil, b.Errorf(row, "node %d has no codebook in %s", node, in.Model.Name)
			}
			runs = append(runs, run{vocabulary: newVocabulary(in.Model.Codebooks[place], model.Statistics{}), first: row})
		}
		runs[len(runs)-1].end = row + 1
	}
	return runs, err
}

// shared is the vocabulary that stands for all nodes.
func (in Input) shared() *vocabulary {
	return newVocabulary(in.Model.Codebooks[0], in.Model.Statistics)
}

// byCodebook streams the table through encode, which is told whose codebook each row takes.
func (in Input) byCodebook(meta table.Meta, shared *vocabulary, maxRows int, encode func(ingest.Vectors, []run) []table.Column) (table.Table, error) {
	return in.stream(transform{meta, in.Model.Accept, maxRows, func(l lot) ([]table.Column, error) {
		runs, err := in.runs(l.rows, shared)
		if err != nil {
			return nil, err
		}
		l.vectors.Matrix = in.Model.AsLearnt(l.vectors.Matrix)
		return encode(l.vectors, runs), nil
	}})
}

// Encode gives each bag its signature. Other columns pass through.
func Encode(in Input, e Encoder) (_ table.Table, err error) {
	if in.Table, in.Layout, err = ingest.AsBags(in.Table, in.Layout); err != nil {
		return table.Table{}, err
	}
	shared := in.shared()
	dim := e.dim(shared)
	if dim > vec.MaxDim {
		return table.Table{}, fmt.Errorf("%s: its signatures would have dimension %d, past the limit of %d", in.Model.Name, dim, vec.MaxDim)
	}
	meta := in.signatureMeta(table.KindVectors, search.Cosine, e)
	return in.byCodebook(meta, shared, max(1, table.BatchBytes/4/dim), func(bags ingest.Vectors, runs []run) []table.Column {
		signatures := linalg.Zeros(len(bags.Offsets)-1, dim)
		for _, r := range runs {
			for row := r.first; row < r.end; row++ {
				if bag := bags.Of(row); bag.Rows() > 0 {
					e.encode(signatures.Row(row), bag, r.vocabulary)
				}
			}
		}
		return []table.Column{table.NewVectors(table.Vector, signatures)}
	})
}

// EncodeSparse gives each bag its sparse signature. Other columns pass through.
func EncodeSparse(in Input, e ASMK) (_ table.Table, err error) {
	if in.Table, in.Layout, err = ingest.AsBags(in.Table, in.Layout); err != nil {
		return table.Table{}, err
	}
	dim := in.Model.Words().Dim
	if e.Binary && dim%8 != 0 {
		return table.Table{}, fmt.Errorf("%s: its words have dimension %d, and binary signatures need a multiple of 8", in.Model.Name, dim)
	}
	return in.byCodebook(in.signatureMeta(collection.KindSparse, search.ASMK, e), in.shared(), 1<<16, func(bags ingest.Vectors, runs []run) []table.Column {
		signatures := make([]search.Sparse, len(bags.Offsets)-1)
		for _, r := range runs {
			for row := r.first; row < r.end; row++ {
				signatures[row] = e.encode(bags.Of(row), r.vocabulary)
			}
		}
		return collection.SparseColumns(signatures, search.SparseFormat{Width: e.width(dim), Binary: e.Binary})
	})
}

// Assign gives each vector its nearest word and the squared distance to it. A bag gets a list of each.
func Assign(in Input) (table.Table, error) {
	meta := in.meta(table.KindAssignments, in.Model.Meta, map[string]any{"encoder": "assign", collection.OwnCodebookSetting: in.OwnCodebook})
	return in.byCodebook(meta, in.shared(), 1<<20, func(x ingest.Vectors, runs []run) []table.Column {
		n := x.Rows()
		nearest, words, distances := make([]int32, n), make([]uint32, n), make([]float32, n)
		for _, r := range runs {
			if lo, hi := x.Offsets[r.first], x.Offsets[r.end]; hi > lo {
				r.quantizer.Nearest(x.Slice(lo, hi), nearest[lo:hi], distances[lo:hi])
			}
		}
		for i, word := range nearest {
			words[i] = uint32(word)
		}
		columns := []table.Column{table.NewNumbers(model.WordColumn, words), table.NewNumbers("distance", distances)}
		if in.Layout.IsBags {
			for i, c := range columns {
				columns[i] = table.NewLists(c.Name(), c, x.Offsets)
			}
		}
		return columns
	})
}

func (in Input) signatureMeta(kind table.Kind, metric search.Metric, r recipe) table.Meta {
	codebooks, learnt := in.Model.Codebooks, r.Kind().Uses(in.Model.Statistics)
	if !in.OwnCodebook {
		codebooks = codebooks[:1]
	}
	settings := r.settings()
	settings["encoder"], settings["learnt"] = r.Kind(), !learnt.IsEmpty()
	options, _ := json.Marshal(settings) // plain values cannot fail
	settings[collection.OwnCodebookSetting] = in.OwnCodebook
	meta := in.meta(kind, in.Model.Meta, settings)
	meta.Similarity, meta.Space.Fingerprint = string(metric), fingerprint(func(e *wire.Encoder) {
		e.Bytes(options)
		e.Bool(in.Model.IsSpherical())
		learnt.Encode(e)
		for _, c := range codebooks {
			e.Uint(uint64(len(c.Count)))
			e.Float32s(c.Mean...)
			e.Float64s(c.Count...) // with the error, these give soft votes and round Gaussians their width
			e.Float64s(c.Distortion...)
		}
	}).String()
	return meta
}
