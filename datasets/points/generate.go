package points

import (
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

// generate streams a table whose batches are made on all cores, and numbers its rows from 0.
func generate(settings map[string]any, idColumn string, rows, rowBytes int, batch func(first, rows int) table.Batch) table.Table {
	step := max(1, table.BatchBytes/rowBytes)
	numbered := func(first int) (table.Batch, error) {
		ids := make([]int64, min(step, rows-first))
		for i := range ids {
			ids[i] = int64(first + i)
		}
		return batch(first, len(ids)).WithFirst(table.NewNumbers(idColumn, ids)), nil
	}
	firsts := func(yield func(int, error) bool) {
		for first := 0; first < rows && yield(first, nil); {
			first += step
		}
	}
	schema, _ := numbered(rows)
	return table.Table{
		Meta:   table.Meta{Kind: table.KindVectors, IDColumn: idColumn, Stages: []table.Stage{{Command: "dataset", Settings: settings}}},
		Schema: schema, Batches: parallel.Map(firsts, parallel.Workers(), numbered),
	}
}
