package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gossipdex/pkg/search"
)

// Space says what the coordinates of a table's vectors mean. At most one field is set, and none
// for vectors of unknown origin. A codebook has the space of the data that it was learnt on.
type Space struct {
	// Descriptor is the type of local descriptor, such as rootsift.
	Descriptor string
	// Fingerprint identifies the model and encoder options that made signatures.
	Fingerprint string
	// Columns names the coordinates of a user's table.
	Columns []string
}

// Known reports whether anything is recorded.
func (s Space) Known() bool { return s.Descriptor != "" || s.Fingerprint != "" || s.Columns != nil }

func (s Space) equal(other Space) bool {
	return s.Descriptor == other.Descriptor && s.Fingerprint == other.Fingerprint && slices.Equal(s.Columns, other.Columns)
}

func (s Space) String() string {
	switch {
	case s.Descriptor != "":
		return s.Descriptor + " descriptors"
	case s.Fingerprint != "":
		return "signatures with fingerprint " + s.Fingerprint
	case s.Columns != nil:
		return "the columns " + Abridge(s.Columns)
	default:
		return "vectors"
	}
}

// VectorType describes the vectors that a table holds, or that a model or an index is made for.
type VectorType struct {
	// Name is that of the file, for messages.
	Name string
	// Dim is 0 if it is not known.
	Dim   int
	Space Space
}

// VectorType describes t's vectors, which have the given dimension.
func (t Table) VectorType(dim int) VectorType { return VectorType{t.Name, dim, t.Meta.Space} }

// Accept returns an error if the other's vectors are known not to be comparable with these.
func (v VectorType) Accept(other VectorType) error {
	switch {
	case v.Dim != other.Dim && v.Dim != 0 && other.Dim != 0:
		return fmt.Errorf("%s: its vectors have dimension %d, but those of %s have dimension %d", other.Name, other.Dim, v.Name, v.Dim)
	case !v.Space.Known() || !other.Space.Known() || v.Space.equal(other.Space):
		return nil
	case v.Space.Fingerprint != "" && other.Space.Fingerprint != "":
		return fmt.Errorf("%s: it holds %s, but %s has %s: they were not made by one model with the same options", other.Name, other.Space, v.Name, v.Space)
	default:
		return fmt.Errorf("%s: it holds %s, but %s has %s", other.Name, other.Space, v.Name, v.Space)
	}
}

// Metric returns the metric for t's dense vectors: the one asked for, if any, else the table's own,
// else the cosine.
func (t Table) Metric(asked search.Metric) (search.Metric, error) {
	own := search.Metric(t.Meta.Similarity)
	metric := cmp.Or(asked, own, search.Cosine)
	switch {
	case !slices.Contains(search.Metrics, metric):
		return "", t.Errorf("its similarity %q is none of %v", metric, search.Metrics)
	case own == search.Cosine128 && metric != search.L2:
		return own, nil // the bytes stand for unit vectors, whose inner product is their cosine
	default:
		return metric, nil
	}
}

// Abridge lists names for a message, leaving out the middle of a long list.
func Abridge(names []string) string {
	const shown = 8
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, … %s (%d in all)", strings.Join(names[:shown-2], ", "), names[len(names)-1], len(names))
}

// Counted gives a number with its noun, for a message.
func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
