package extract

import (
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

// Ledger finds what has changed since an earlier table was made. It goes by content, as an edit may
// keep a file's size and date. Its zero value knows of no earlier images.
type Ledger struct {
	earlier map[string]string // checksums by id, which all goroutines read
	current map[string]string // of the images found so far that can be read
	// Unchanged counts the images that were left out.
	Unchanged int
}

// ReadLedger reads the ids and checksums of bags, or of what was made of them.
func ReadLedger(t table.Table) (*Ledger, error) {
	if !t.Schema.Has(Checksum) || t.Meta.IDColumn == "" {
		return nil, t.Errorf("it has no ids with a column %q, which extract --checksums adds", Checksum)
	}
	l := &Ledger{earlier: map[string]string{}}
	for b, err := range t.Batches {
		var ids, sums []string
		if err == nil {
			ids, err = ingest.IDs(t, b)
		}
		if err == nil {
			sums, err = b.Column(Checksum).Strings()
		}
		if err != nil {
			return nil, err
		}
		for row, id := range ids {
			l.earlier[strings.Clone(id)] = strings.Clone(sums[row]) // or they would keep the batch alive
		}
	}
	return l, nil
}

func checksum(file []byte, tags []string) string {
	return fmt.Sprintf("%016x", xxh3.HashSeed(file, xxh3.HashString(fmt.Sprintf("%q", tags))))
}

// note records an image that was found, and reports whether it is new or changed.
func (l *Ledger) note(id, sum string) bool {
	if l.current == nil {
		l.current = map[string]string{}
	}
	if l.current[id] = sum; l.earlier[id] == sum {
		l.Unchanged++
	}
	return l.earlier[id] != sum
}

// gone lists the earlier images that were not found, or can no longer be read.
func (l *Ledger) gone() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.earlier)), func(id string) bool { return l.current[id] != "" })
}

// columns gives the checksums of some images, and marks those that are gone if any can be.
func (l *Ledger) columns(ids []string) []table.Column {
	sums, deleted := make([]string, len(ids)), make([]bool, len(ids))
	for row, id := range ids {
		sums[row], deleted[row] = l.current[id], l.current[id] == ""
	}
	columns := []table.Column{table.NewStrings(Checksum, sums)}
	if l.earlier != nil {
		columns = append(columns, table.NewBools(table.Deleted, deleted))
	}
	return columns
}
