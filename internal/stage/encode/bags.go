package encode

import (
	"encoding/json"
	"fmt"

	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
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

// run is successive rows of a chunk that share a codebook.
type run struct {
	codebook   *signature.Codebook
	first, end int
}

// runs cuts a chunk by codebook.
func (in Input) runs(b table.Batch, shared *signature.Codebook) ([]run, error) {
	if !in.OwnCodebook || in.Model.Agreed() || b.Rows() == 0 && b.Has(table.Node) {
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
			runs = append(runs, run{codebook: signature.NewCodebook(in.Model.Codebooks[place].Cells, signature.Statistics{}), first: row})
		}
		runs[len(runs)-1].end = row + 1
	}
	return runs, err
}

// bags gives the run's rows of a chunk's vectors.
func (r run) bags(v ingest.Vectors) []vec.Matrix {
	bags := make([]vec.Matrix, r.end-r.first)
	for i := range bags {
		bags[i] = v.Of(r.first + i)
	}
	return bags
}

// shared is the codebook that stands for all nodes.
func (in Input) shared() *signature.Codebook {
	return signature.NewCodebook(in.Model.Codebooks[0].Cells, in.Model.Statistics)
}

// byCodebook streams the table through encode, which is told whose codebook each row takes.
func (in Input) byCodebook(meta table.Meta, shared *signature.Codebook, maxRows int, encode func(chunk, []run) ([]table.Column, error)) (table.Table, error) {
	return in.stream(transform{meta, in.Model.VectorType(), maxRows, func(c chunk) ([]table.Column, error) {
		runs, err := in.runs(c.rows, shared)
		if err != nil {
			return nil, err
		}
		c.vectors.Matrix = in.Model.AsLearnt(c.vectors.Matrix)
		return encode(c, runs)
	}})
}

func (in *Input) takeAsBags() (err error) {
	in.Layout.Origin = in.Model.Origin
	in.Table, in.Layout, err = ingest.AsBags(in.Table, in.Layout)
	return err
}

// Dense gives each bag its signature.
func Dense(in Input, e signature.Encoder) (table.Table, error) {
	if err := in.takeAsBags(); err != nil {
		return table.Table{}, err
	}
	shared := in.shared()
	dim := e.Dim(shared)
	if dim > vec.MaxDim {
		return table.Table{}, fmt.Errorf("%s: its signatures would have dimension %d, past the limit of %d", in.Model.Name, dim, vec.MaxDim)
	}
	meta := in.signatureMeta(table.KindVectors, search.Cosine, e)
	return in.byCodebook(meta, shared, max(1, table.BatchBytes/4/dim), func(c chunk, runs []run) ([]table.Column, error) {
		signatures := signature.Encode(runs[0].bags(c.vectors), runs[0].codebook, e)
		for _, r := range runs[1:] {
			signatures = signatures.Append(signature.Encode(r.bags(c.vectors), r.codebook, e))
		}
		return []table.Column{table.NewVectors(table.Vector, signatures)}, nil
	})
}

// Assign gives each vector its nearest word and the squared distance to it. A bag gets a list of each.
// With keepInput, the vectors' own columns stay as they came.
func Assign(in Input, keepInput bool) (table.Table, error) {
	in.keepsVectors = keepInput
	in.Layout.Origin = in.Model.Origin
	meta := in.meta(table.KindAssignments, in.Model.Meta, map[string]any{"encoder": "assign", collection.OwnCodebookSetting: in.OwnCodebook})
	if keepInput {
		meta.Numerals = in.Table.Meta.Numerals
	}
	return in.byCodebook(meta, in.shared(), 1<<20, func(c chunk, runs []run) ([]table.Column, error) {
		v := c.vectors
		words := make([]int32, v.Rows())
		distances := make([]float32, v.Rows())
		for _, r := range runs {
			if lo, hi := v.Offsets[r.first], v.Offsets[r.end]; hi > lo {
				r.codebook.Nearest(v.Slice(lo, hi), words[lo:hi], distances[lo:hi])
			}
		}
		columns := []table.Column{table.NewNumbers(model.WordColumn, vec.Reinterpret[uint32](words)), table.NewNumbers("distance", distances)}
		if in.Layout.IsBags {
			for i, c := range columns {
				columns[i] = table.NewLists(c.Name(), c, v.Offsets)
			}
		}
		return columns, nil
	})
}

func (in Input) signatureMeta(kind table.Kind, metric search.Metric, encoder signature.Options) table.Meta {
	codebooks := in.Model.Codebooks
	if !in.OwnCodebook {
		codebooks = codebooks[:1]
	}
	learnt := in.Model.Statistics.For(encoder.Kind())
	settings := encoder.Settings()
	settings["encoder"] = encoder.Kind().Name
	settings["learnt"] = !learnt.IsEmpty()
	options, _ := json.Marshal(settings) // plain values cannot fail
	settings[collection.OwnCodebookSetting] = in.OwnCodebook

	meta := in.meta(kind, in.Model.Meta, settings)
	meta.Similarity = string(metric)
	meta.Space.Fingerprint = fingerprint(func(e *wire.Encoder) {
		e.Bytes(options)
		e.Bool(in.Model.IsSpherical())
		learnt.Encode(e)
		e.Float64s(in.Model.Origin...)
		for _, c := range codebooks {
			e.Uint(uint64(len(c.Count)))
			e.Float32s(c.Mean...)
			e.Float64s(c.Count...) // with the error, these give soft votes and round Gaussians their width
			e.Float64s(c.Distortion...)
		}
	}).String()
	return meta
}
