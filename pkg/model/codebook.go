// Package model reads and writes what training produces, as tables: codebooks, encoder models and
// PCAs, each with the record of how it was learnt. It also scores codebooks.
package model

import (
	"encoding/json"
	"math"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Columns of a codebook table, beside table.Vector and table.Node.
const (
	WordColumn       = "word"
	countColumn      = "count"
	distortionColumn = "distortion"
)

// Codebook is the words that one node holds, with what it knows of their cells in the whole network.
type Codebook struct {
	Node uint32
	// Cells.Mean holds the words.
	kmeans.Cells
}

// Words returns the words as a matrix, about the model's Origin.
func (c Codebook) Words() vec.Matrix { return c.Means() }

// Training is what a run cost and how it went.
type Training struct {
	Iterations      int     `json:"iterations"`
	MessagesPerNode float64 `json:"messages_per_node"`
	BytesPerNode    float64 `json:"bytes_per_node"`
	// BusiestNodeBytes is the most that any one node sent.
	BusiestNodeBytes int `json:"busiest_node_bytes"`
	// Ticks is the simulated time at which the last node had its codebook.
	Ticks float64 `json:"ticks"`
	// Stalled counts the live nodes that were left waiting for another.
	Stalled int `json:"stalled,omitempty"`
	// LeftOut is the share of the live nodes that the lean protocol's outcome does not rest on, as their
	// reports did not arrive in time. For a codebook, each node weighs as much as it has vectors.
	LeftOut float64 `json:"left_out,omitempty"`
	// Epsilon and Delta are the most that any node spent of one vector's privacy. They are 0 if no noise was added.
	Epsilon float64 `json:"epsilon,omitempty"`
	Delta   float64 `json:"delta,omitempty"`
	// Crashed lists the nodes that did not live to the end.
	Crashed []uint32 `json:"crashed,omitempty"`
	// Consensus is the paper's equation 10 at the last iteration, where nodes ended differently.
	Consensus []float32 `json:"consensus,omitempty"`
}

// After adds the costs of the run that came first, on the same nodes. Its ε is counted in already.
func (t Training) After(first Training) Training {
	t.MessagesPerNode += first.MessagesPerNode
	t.BytesPerNode += first.BytesPerNode
	t.BusiestNodeBytes += first.BusiestNodeBytes // at most, as that may have been another node
	t.Ticks += first.Ticks
	return t
}

// Model is the outcome of training a codebook.
type Model struct {
	// Name is the file that it came from.
	Name string
	Meta table.Meta
	// Codebooks holds one for each live node, in order, or only one if all were equal.
	Codebooks []Codebook
	// Origin, if not nil, was taken off the data, and so off the codebooks, the consensus and the
	// statistics' means. Data that meets them must have it taken off too. Tables hold the true words.
	Origin []float64
	// Recipe, if not nil, made the vectors of a table's rows. The words are such vectors.
	Recipe *prepare.Recipe
	// Statistics belongs to the one codebook of an encoder model.
	Statistics signature.Statistics
	Training   Training
}

// OfWords makes a model of words that were not trained here.
func OfWords(words vec.Matrix) *Model {
	return &Model{Codebooks: []Codebook{{Cells: kmeans.EmptyCells(words)}}}
}

// Agreed reports whether all live nodes hold the same codebook.
func (m *Model) Agreed() bool { return len(m.Codebooks) == 1 }

// Words is the codebook that stands for all: that of the first live node.
// It has the true words, as nearly as float32 can.
func (m *Model) Words() vec.Matrix { return m.Codebooks[0].Words().Recentred(m.Origin, nil) }

// Recentred returns the same model about another origin.
func (m *Model) Recentred(origin []float64) *Model {
	dim := m.Codebooks[0].Words().Dim
	move := func(rows []float32) []float32 {
		if len(rows) == 0 {
			return rows
		}
		return vec.Matrix{Dim: dim, Floats: rows}.Recentred(m.Origin, origin).Floats
	}
	moved := *m
	moved.Origin = origin
	moved.Codebooks = slices.Clone(m.Codebooks)
	for i, c := range m.Codebooks {
		moved.Codebooks[i].Mean = move(c.Mean)
	}
	moved.Statistics.Mean.Floats = move(m.Statistics.Mean.Floats)
	moved.Training.Consensus = move(m.Training.Consensus)
	return &moved
}

// details is the JSON in a model's metadata.
type details struct {
	Training
	Origin []float64       `json:"origin,omitempty"`
	Recipe *prepare.Recipe `json:"preparation,omitempty"`
}

// Of returns the place in Codebooks of a node's own codebook.
func (m *Model) Of(node uint32) (place int, found bool) {
	if m.Agreed() {
		_, crashed := slices.BinarySearch(m.Training.Crashed, node)
		return 0, !crashed
	}
	return slices.BinarySearchFunc(m.Codebooks, node, func(c Codebook, node uint32) int { return int(c.Node) - int(node) })
}

// VectorType describes the vectors that the model was learnt on.
func (m *Model) VectorType() table.VectorType {
	return table.VectorType{Name: m.Name, Dim: m.Codebooks[0].Words().Dim, Space: m.Meta.Space}
}

// Input completes the options by which a table is read for this model.
func (m *Model) Input(options ingest.Options) ingest.Options {
	options.Recipe = m.Recipe
	return options
}

// IsSpherical reports whether the words were learnt on vectors cut to unit length.
func (m *Model) IsSpherical() bool {
	metric := search.Metric(m.Meta.Similarity)
	return metric == search.Cosine || metric == search.Dot
}

// AsLearnt returns vectors in the form that the words were learnt on.
func (m *Model) AsLearnt(x vec.Matrix) vec.Matrix {
	if m.IsSpherical() {
		return linalg.UnitRows(x)
	}
	return x
}

// Table gives the model one row a word, and a node column unless the nodes agreed.
func (m *Model) Table() (table.Table, error) {
	meta := m.Meta
	meta.Kind, meta.IDColumn = table.KindCodebook, ""
	if !m.Statistics.IsEmpty() {
		meta.Kind = KindEncoder
	}
	var err error
	meta.Details, err = json.Marshal(details{m.Training, m.Origin, m.Recipe})
	if err != nil {
		return table.Table{}, err
	}
	batches := make([]table.Batch, len(m.Codebooks))
	for i, c := range m.Codebooks {
		k := len(c.Count)
		words := make([]uint32, k)
		counts := make([]int64, k)
		for word, count := range c.Count {
			words[word] = uint32(word)
			counts[word] = int64(math.Round(count))
		}
		batches[i] = table.NewBatch(table.NewNumbers(WordColumn, words), table.NewVectorsAbout(table.Vector, c.Words(), m.Origin),
			table.NewNumbers(countColumn, counts), table.NewNumbers(distortionColumn, c.Distortion)).With(statisticsColumns(m.Statistics, m.Origin)...)
		if !m.Agreed() {
			batches[i] = batches[i].With(table.NewNumbers(table.Node, slices.Repeat([]uint32{c.Node}, k)))
		}
	}
	return table.Of(meta, batches...), nil
}
