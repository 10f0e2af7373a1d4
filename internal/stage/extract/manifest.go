package extract

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Checksum is the column that changes when an image's file or tags do.
const Checksum = "checksum"

// Manifest finds what has changed since an earlier table was made. It goes by content, as an edit may
// keep a file's size and date. Its zero value knows of no earlier images.
type Manifest struct {
	earlier map[string]string // checksums by id, which all goroutines read
	current map[string]string // of the images found so far that can be read
	// unchanged counts the images that were left out.
	unchanged int
}

// ReadManifest reads the ids and checksums of bags, or of what was made of them. Later rows stand
// over earlier ones, so the changes that wait for a table may follow it.
func ReadManifest(tables ...table.Table) (*Manifest, error) {
	m := &Manifest{earlier: map[string]string{}}
	for _, t := range tables {
		if err := m.read(t); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Manifest) read(t table.Table) error {
	if !t.Schema.Has(Checksum) || t.Meta.IDColumn == "" {
		return t.Errorf("it has no ids with a column %q, which extract --checksums adds", Checksum)
	}
	for b, err := range t.Batches {
		if err != nil {
			return err
		}
		ids, idErr := ingest.IDs(t, b)
		sums, err := b.Column(Checksum).Strings()
		if err := cmp.Or(idErr, err); err != nil {
			return err
		}
		for row, id := range ids {
			m.earlier[strings.Clone(id)] = strings.Clone(sums[row]) // or they would keep the batch alive
			if sums[row] == "" && b.Has(table.Deleted) {
				delete(m.earlier, id)
			}
		}
	}
	return nil
}

// IsEmpty reports whether m, which may be nil, knows of no earlier image.
func (m *Manifest) IsEmpty() bool { return m == nil || len(m.earlier) == 0 }

func hashTags(tags []string) uint64 { return xxh3.HashString(fmt.Sprintf("%q", tags)) }

func checksum(file []byte, tags uint64) string {
	return fmt.Sprintf("%016x", xxh3.HashSeed(file, tags))
}

// record notes an image that was found, and reports whether it is new or changed.
func (m *Manifest) record(id, sum string) bool {
	if m.current == nil {
		m.current = map[string]string{}
	}
	m.current[id] = sum
	changed := m.earlier[id] != sum
	if !changed {
		m.unchanged++
	}
	return changed
}

// gone lists the earlier images that were not found, or can no longer be read.
func (m *Manifest) gone() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.earlier)), func(id string) bool { return m.current[id] != "" })
}

// columns gives the checksums of some images, and marks those that are gone if any can be.
func (m *Manifest) columns(ids []string) []table.Column {
	sums := make([]string, len(ids))
	deleted := make([]bool, len(ids))
	for row, id := range ids {
		sums[row], deleted[row] = m.current[id], m.current[id] == ""
	}
	columns := []table.Column{table.NewStrings(Checksum, sums)}
	if m.earlier != nil {
		columns = append(columns, table.NewBools(table.Deleted, deleted))
	}
	return columns
}
