package fcquery

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// onALine has a batch for each point, which is also its id.
func onALine(points ...float32) table.Table {
	var batches []table.Batch
	for _, x := range points {
		batches = append(batches, table.NewBatch(
			table.NewStrings(table.ID, []string{fmt.Sprint(x)}), table.NewVectors(table.Vector, vec.Matrix{Dim: 1, Floats: []float32{x}})))
	}
	return table.Of(table.Meta{IDColumn: table.ID}, batches...)
}

func scanNear(x float32, signatures table.Table, top int) ([]Ranking, error) {
	find := func(t table.Table) (*ingest.VectorLayout, error) { return ingest.FindVectors(t, ingest.Options{}) }
	results, err := Scan(signatures, find, onALine(x), Options{Top: top, MinScore: new(-4.0), Metric: search.L2}, func(int) {})
	if err != nil {
		return nil, err
	}
	return ReadRankings(results.Table())
}

func TestScanJoinsItsParts(t *testing.T) {
	points := make([]float32, 3*collection.PartBatches)
	for i := range points {
		points[i] = float32(i)
	}
	const edge = 2 * collection.PartBatches
	want := strings.Fields(fmt.Sprint(edge, edge-1, edge+1, edge-2, edge+2))
	for top, want := range map[int][]string{0: want, 4: want[:4]} {
		if got, err := scanNear(edge, onALine(points...), top); err != nil || !slices.Equal(got[0].IDs, want) {
			t.Errorf("top %d: got %v, %v; want %v", top, got, err, want)
		}
	}
	if _, err := scanNear(0, onALine(append(points, 0)...), 1); err == nil || !strings.Contains(err.Error(), "two rows have the id") {
		t.Errorf("an id in two parts gave %v", err)
	}
}
