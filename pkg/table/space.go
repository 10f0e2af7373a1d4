package table

import (
	"fmt"
	"slices"
	"strings"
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

// Conflicts reports whether vectors of the two spaces are known not to be comparable.
func (s Space) Conflicts(other Space) bool {
	same := s.Descriptor == other.Descriptor && s.Fingerprint == other.Fingerprint && slices.Equal(s.Columns, other.Columns)
	return s.Known() && other.Known() && !same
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

// Abridge lists names for a message, leaving out the middle of a long list.
func Abridge(names []string) string {
	const shown = 8
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, … %s (%d in all)", strings.Join(names[:shown-2], ", "), names[len(names)-1], len(names))
}
