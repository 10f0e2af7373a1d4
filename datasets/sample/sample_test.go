package sample

import (
	"slices"
	"testing"

	"gossipdex/internal/batch"
	"gossipdex/internal/random"
	"gossipdex/pkg/table"
)

func TestSampleKeepsTheReservoirsRowsInOrder(t *testing.T) {
	const rows = 1000
	var batches []table.Batch
	for part := range slices.Chunk(batch.Map(batch.Range(rows), func(i int) int64 { return int64(i) }), 37) {
		batches = append(batches, table.NewBatch(table.NewNumbers("n", part)))
	}
	for _, size := range []int{1, 20, rows, 2 * rows} {
		want := make([]int64, min(size, rows))
		for row, slot := range random.NewReservoir(size, 7).Offer(rows) {
			want[slot] = int64(row)
		}
		slices.Sort(want)
		drawn, err := Rows(table.Of(table.Meta{}, batches...), size, 7)
		if err != nil {
			t.Fatal(err)
		}
		all, _ := drawn.ReadAll()
		if got, err := table.Numbers[int64](all.Column("n")); err != nil || !slices.Equal(got, want) {
			t.Errorf("a sample of %d is %v, want %v (%v)", size, got, want, err)
		}
	}
}
