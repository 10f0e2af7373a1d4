package model

import (
	"cmp"
	"encoding/json"
	"slices"

	"gossipdex/internal/spill"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// IsCodebook reports whether t says that it is a codebook or an encoder model, or has the columns of one.
func IsCodebook(t table.Table) bool {
	return t.Meta.Kind == table.KindCodebook || t.Meta.Kind == KindEncoder || t.Meta.Kind == "" && t.Schema.Has(WordColumn) && t.Schema.Has(table.Vector)
}

// Read loads a codebook table, whose rows may be in any order. Only word and vector are needed.
func Read(t table.Table) (*Model, error) {
	if !IsCodebook(t) {
		return nil, t.WrongKind("a codebook", `it lacks the column "word" or "vector"`)
	}
	var stated details
	if t.Meta.Details != nil {
		if err := json.Unmarshal(t.Meta.Details, &stated); err != nil {
			return nil, t.Errorf("damaged metadata: %w", err)
		}
	}
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	if stated.Recipe == nil {
		stated.Recipe, err = readRecipe(all)
		if err != nil {
			return nil, err
		}
	}
	// A table without metadata, such as CSV, still has the true words.
	narrowing := &table.Narrowing{Origin: stated.Origin, Chooses: stated.Origin == nil && stated.Recipe == nil}
	rows, err := readRows(all, narrowing)
	if err != nil {
		return nil, err
	}
	if narrowing.Origin != nil && len(narrowing.Origin) != rows.vectors.Dim {
		return nil, t.Errorf("damaged metadata: the origin does not have the words' dimension")
	}
	m := &Model{Name: t.Name, Meta: t.Meta, Origin: narrowing.Origin, Recipe: stated.Recipe, Training: stated.Training}
	m.Codebooks, err = rows.codebooks(all)
	if err != nil {
		return nil, err
	}
	if len(m.Training.Consensus) != len(m.Codebooks[0].Mean) {
		m.Training.Consensus = nil // the table was edited, and its metadata kept
	}
	if m.Agreed() {
		m.Statistics, err = readStatistics(all, rows.words, rows.vectors.Dim, m.Origin)
	}
	return m, err
}

// wordRows is the columns of a codebook table.
type wordRows struct {
	nodes, words       []uint32
	counts, distortion []float64
	vectors            vec.Matrix
}

func readRows(b table.Batch, narrowing *table.Narrowing) (r wordRows, err error) {
	if b.Rows() == 0 {
		return r, b.Errorf(-1, "the codebook has no words")
	}
	var errs [5]error
	r.vectors, errs[0] = narrowing.Vectors(b.Column(table.Vector))
	r.words, errs[1] = table.Numbers[uint32](b.Column(WordColumn))
	r.nodes, errs[2] = optional[uint32](b, table.Node)
	r.counts, errs[3] = optional[float64](b, countColumn)
	r.distortion, errs[4] = optional[float64](b, distortionColumn)
	return r, cmp.Or(errs[:]...)
}

func optional[T table.Number](b table.Batch, name string) ([]T, error) {
	if !b.Has(name) {
		return make([]T, b.Rows()), nil
	}
	return table.Numbers[T](b.Column(name))
}

func (r wordRows) codebooks(b table.Batch) ([]Codebook, error) {
	order := make([]int, len(r.words))
	for row := range order {
		order[row] = row
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(r.nodes[a], r.nodes[b]), cmp.Compare(r.words[a], r.words[b]))
	})
	var codebooks []Codebook
	room := make([]float32, len(order)*r.vectors.Dim)
	spill.Prefer(vec.Reinterpret[byte](room))
	for i, row := range order {
		if i == 0 || r.nodes[row] != r.nodes[order[i-1]] {
			codebooks = append(codebooks, Codebook{Node: r.nodes[row]})
			codebooks[len(codebooks)-1].Mean = room[i*r.vectors.Dim:][:0]
		}
		c := &codebooks[len(codebooks)-1]
		if int(r.words[row]) != len(c.Count) {
			return nil, b.Errorf(row, "word %d stands where word %d should: a codebook numbers its words from 0, once each", r.words[row], len(c.Count))
		}
		c.Count = append(c.Count, r.counts[row])
		c.Mean = r.vectors.Slice(row, row+1).AppendFloats(c.Mean)
		c.Distortion = append(c.Distortion, r.distortion[row])
	}
	for i, c := range codebooks {
		codebooks[i].Mean = slices.Clip(c.Mean)
		if first := codebooks[0]; len(c.Count) != len(first.Count) {
			return nil, b.Errorf(-1, "node %d has %d words, but node %d has %d", c.Node, len(c.Count), first.Node, len(first.Count))
		}
	}
	return codebooks, nil
}

// ReadWords reads a codebook, or any table with one vector a row.
func ReadWords(t table.Table) (*Model, error) {
	if IsCodebook(t) {
		return Read(t)
	}
	layout, err := ingest.FindVectors(t, ingest.Options{})
	if err != nil {
		return nil, err
	}
	layout.Chooses = true
	var words vec.Matrix
	for b, err := range t.Batches {
		if err != nil {
			return nil, err
		}
		v, err := layout.Read(b)
		if err != nil {
			return nil, err
		}
		words = words.Append(v.Widened())
	}
	if words.Rows() == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	m := OfWords(words)
	m.Name, m.Meta.Space, m.Origin = t.Name, layout.Space, layout.Origin
	return m, nil
}
