package fcindex

import (
	"fmt"

	"gossipdex/internal/baseline/indexing"
	"gossipdex/internal/sim/chord"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/search"
)

// Scheme names a way to index and search.
type Scheme string

// The schemes.
const (
	Fast             Scheme = "fast"
	Paper            Scheme = "paper"
	Inverted         Scheme = "inverted"
	InvertedParallel Scheme = "inverted-parallel"
	Reynolds         Scheme = "reynolds"
	Proof            Scheme = "proof"
	Hypercube        Scheme = "hypercube"
)

// Schemes lists them all.
var Schemes = []Scheme{Fast, Paper, Inverted, InvertedParallel, Reynolds, Proof, Hypercube}

// CompoundSchemes ends a refusal with the schemes that keep whole descriptions, which the others' lists lack.
const CompoundSchemes = "fast, paper and hypercube can"

// with is nil for a name that is not known.
func (s Scheme) with(shape freecore.Shape) freecore.Scheme {
	return map[Scheme]freecore.Scheme{
		Fast: freecore.Fast{Shape: shape}, Paper: freecore.Paper{Shape: shape},
		Inverted: indexing.Inverted{}, InvertedParallel: indexing.Parallel{}, Reynolds: indexing.Reynolds{},
		Proof: indexing.Proof{Shape: shape}, Hypercube: indexing.Hypercube{},
	}[s]
}

func (s Scheme) isCompound() bool {
	_, is := s.with(freecore.DefaultShape).(freecore.CompoundScheme)
	return is
}

// Settings decide what an index holds where.
type Settings struct {
	Scheme   Scheme `json:"scheme"`
	Nodes    int    `json:"nodes"`
	Replicas int    `json:"replicas"`
	// Shape leaves BloomBits and Hashes to the documents where they are 0.
	freecore.Shape
	Seed uint64 `json:"seed"`
	// Metric, if not empty, is how signatures are to be compared. The index keeps it as any table does.
	Metric search.Metric `json:"-"`
}

// DefaultSettings are for a network of a modest size.
var DefaultSettings = Settings{Scheme: Fast, Nodes: 100, Replicas: 3, Shape: freecore.Shape{ChunkBits: freecore.DefaultShape.ChunkBits}}

// CheckShape says what is wrong with those settings of the filters that are given.
func (s Settings) CheckShape() error { return s.FittedTo(nil).Validate() }

func (s Settings) network() (*chord.Network, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	scheme := s.Scheme.with(s.Shape)
	if scheme == nil {
		return nil, fmt.Errorf("this build knows no scheme %q", s.Scheme)
	}
	return chord.New(chord.Config{Scheme: scheme, Nodes: s.Nodes, Replicas: s.Replicas, Seed: s.Seed})
}
