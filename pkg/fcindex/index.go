// Package fcindex publishes a table of documents on a simulated FreeCore network, and keeps what
// each node then holds as an index table. docs/freecore.md describes that table.
package fcindex

import (
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/simnet"
	"gossipdex/pkg/table"
)

// Scheme is a way to index and search.
type Scheme string

// Paper is FreeCore as its authors describe it.
const Paper Scheme = "paper"

// Schemes lists them all.
var Schemes = []Scheme{Paper}

// Settings decide what an index holds where.
type Settings struct {
	Scheme    Scheme `json:"scheme"`
	Nodes     int    `json:"nodes"`
	BloomBits int    `json:"bloom_bits"`
	ChunkBits int    `json:"chunk_bits"`
	Hashes    int    `json:"hashes"`
	Seed      uint64 `json:"seed"`
}

// DefaultSettings are the paper's, on a network of a modest size.
var DefaultSettings = Settings{
	Scheme: Paper, Nodes: 100,
	BloomBits: freecore.DefaultShape.BloomBits, ChunkBits: freecore.DefaultShape.ChunkBits, Hashes: freecore.DefaultShape.Hashes,
}

// Shape is the settings of the filters.
func (s Settings) Shape() freecore.Shape {
	return freecore.Shape{BloomBits: s.BloomBits, ChunkBits: s.ChunkBits, Hashes: s.Hashes}
}

func (s Settings) network() simnet.Config {
	return simnet.Config{Nodes: s.Nodes, Shape: s.Shape(), Seed: s.Seed}
}

// Index is a network with the documents that were published on it.
type Index struct {
	Network   *simnet.Network
	Documents Documents
	details   details
	meta      table.Meta
}

// Meta describes the index table.
func (x *Index) Meta() table.Meta { return x.meta }

// layoutVersion changes with the index table's columns, and with anything that moves what a node
// holds: the folding of keywords, the hashes or the ring's ids.
const layoutVersion = 1

// details is what an index table's metadata holds beyond that of any table.
type details struct {
	Version int `json:"version"`
	Settings
	IDColumn        string `json:"id_column"`
	PublishMessages int64  `json:"publish_messages"`
	PublishBytes    int64  `json:"publish_bytes"`
}

// The columns of an index table, and the fields of a list of fragments.
const (
	documentsColumn = "documents"
	stampsColumn    = "stamps"
	fragmentsColumn = "fragments"
	chunkField      = "chunk"
	rankField       = "rank"
	stampsField     = "stamps"
)
