package fcindex

import (
	"cmp"
	"maps"
	"strings"

	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Replay is UpdateTable for the parts of a journal, of which there is at least one. It reads them
// twice, and holds only their ids. The last row with an id stands. old is nil if there is no table yet.
func Replay(old *table.Table, parts []table.Table) (table.Table, *Outcome, error) {
	changes, err := table.Join(parts)
	if err != nil {
		return table.Table{}, nil, err
	}
	latest, err := latestRows(changes)
	if err != nil {
		return table.Table{}, nil, err
	}
	outcome := new(Outcome)
	for _, row := range latest {
		if row != deletion {
			outcome.Added++
		}
	}
	first := 0
	put, err := changes.Map(func(b table.Batch) (table.Batch, error) {
		ids, err := ingest.IDs(changes, b)
		var rows []int
		for row, id := range ids {
			if latest[id] == first+row {
				rows = append(rows, row)
			}
		}
		first += len(ids)
		return keep(b, rows).Without(table.Deleted), err
	})
	if err != nil || old == nil {
		return put, outcome, err
	}
	kept, err := outcome.unnamed(*old, maps.Clone(latest))
	if err := cmp.Or(err, collection.CheckAlike(*old, changes)); err != nil {
		return table.Table{}, nil, err
	}
	all, err := table.Join([]table.Table{kept, put})
	return all, outcome, err
}

// latestRows gives, for each id, the number of its last row, or deletion if that row deletes it.
func latestRows(changes table.Table) (map[string]int, error) {
	latest := map[string]int{}
	first := 0
	for b, err := range changes.Batches {
		if err != nil {
			return nil, err
		}
		ids, err := ingest.IDs(changes, b)
		if err != nil {
			return nil, err
		}
		_, deleted, err := ingest.SplitDeleted(b)
		if err != nil {
			return nil, err
		}
		for row, id := range ids {
			latest[strings.Clone(id)] = first + row // or it would keep the batch alive
		}
		for _, row := range deleted {
			if latest[ids[row]] == first+row {
				latest[strings.Clone(ids[row])] = deletion
			}
		}
		first += len(ids)
	}
	return latest, nil
}
