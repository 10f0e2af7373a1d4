package fcindex

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"gossipdex/internal/journal"
	"gossipdex/pkg/table"
)

func TestReplayGivesWhatAMapWould(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	meta := table.Meta{IDColumn: table.ID}
	var old *table.Table
	want := map[string]string{}
	for round := range 4 {
		folder := filepath.Join(t.TempDir(), "journal")
		before := len(want)
		for run := range 3 { // all but the last were interrupted
			var batches []table.Batch
			for range 4 {
				ids, values, deleted := make([]string, 5), make([]string, 5), make([]bool, 5)
				for row := range ids {
					ids[row], values[row], deleted[row] = fmt.Sprint(rng.IntN(40)), fmt.Sprint(rng.Int()), rng.IntN(3) == 0
					want[ids[row]] = values[row]
					if deleted[row] {
						delete(want, ids[row])
					}
				}
				b := table.NewBatch(table.NewStrings(table.ID, ids), table.NewStrings("value", values), table.NewBools(table.Deleted, deleted))
				if run == 1 {
					b = b.With(table.NewStrings("extra", ids))
				}
				batches = append(batches, b)
			}
			if err := journal.Append(folder, table.Of(meta, batches...)); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(folder, ".000000099.arrow123"), []byte("half"), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		revised, outcome, err := Replay(old, must(journal.Parts(folder)))
		if err != nil {
			t.Fatal(err)
		}
		rows := must(revised.ReadAll())
		got, values := map[string]string{}, must(rows.Column("value").Strings())
		for row, id := range must(rows.Column(table.ID).Strings()) {
			got[id] = values[row]
		}
		if !maps.Equal(got, want) || rows.Rows() != len(want) || rows.Has(table.Deleted) || !rows.Has("extra") {
			t.Fatalf("round %d: got %v in the columns %v, want %v", round, got, rows.Names(), want)
		}
		if before+outcome.Added-outcome.Deleted != len(want) {
			t.Errorf("round %d: %+v does not lead from %d rows to %d", round, outcome, before, len(want))
		}
		old = new(table.Of(meta, rows))
	}
}
