package partition

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

const groups, groupSize = 200, 50

// deal shards groups of points that lie far apart, and returns each group's count on each node.
func deal(t *testing.T, o Options) [][]float64 {
	t.Helper()
	var batches []table.Batch
	for member := range groupSize {
		labels, points := make([]string, groups), vec.Matrix{Dim: 1, Floats: make([]float32, groups)}
		for group := range groups {
			labels[group], points.Floats[group] = fmt.Sprint(group), float32(group%4*10_000+member)
		}
		batches = append(batches, table.NewBatch(table.NewStrings(table.Label, labels), table.NewVectors(table.Vector, points)))
	}
	in := table.Of(table.Meta{}, batches...)
	o.Vectors, _ = ingest.FindVectors(in, ingest.Options{})
	out, err := Deal(in, o)
	if err != nil {
		t.Fatal(err)
	}
	all, _ := out.ReadAll()
	nodes, err := ingest.Nodes(all)
	if err != nil || len(nodes) != groups*groupSize {
		t.Fatalf("%d rows, %v", len(nodes), err)
	}
	counts := make([][]float64, groups)
	for group := range counts {
		counts[group] = make([]float64, o.Nodes)
	}
	for row, node := range nodes {
		counts[row%groups][node]++
	}
	return counts
}

func totals(counts [][]float64) []float64 {
	sums := make([]float64, len(counts[0]))
	for _, group := range counts {
		for node, n := range group {
			sums[node] += n
		}
	}
	return sums
}

func TestRandomIsEven(t *testing.T) {
	if sizes := totals(deal(t, Options{Nodes: 7, By: Random})); slices.Max(sizes)-slices.Min(sizes) > 1 {
		t.Errorf("sizes %v", sizes)
	}
}

func TestLabelAndClusterKeepGroupsWhole(t *testing.T) {
	for _, by := range []Method{Label, Cluster} {
		counts := deal(t, Options{Nodes: 4, By: by})
		for group, shares := range counts {
			if slices.Max(shares) != groupSize || by == Cluster && !slices.Equal(shares, counts[group%4]) {
				t.Fatalf("%s: group %d lies as %v", by, group, shares)
			}
		}
		if sizes := totals(counts); slices.Max(sizes) != slices.Min(sizes) {
			t.Errorf("%s: sizes %v", by, sizes)
		}
	}
}

// Two rows of a group share a node with chance (α+1)/(Nα+1).
func TestDirichletConcentration(t *testing.T) {
	for _, alpha := range []float64{0.05, 0.5, 50} {
		together := 0.0
		for _, shares := range deal(t, Options{Nodes: 10, By: Dirichlet, Alpha: alpha}) {
			for _, n := range shares {
				together += n * (n - 1) / (groupSize * (groupSize - 1)) / groups
			}
		}
		if want := (alpha + 1) / (10*alpha + 1); math.Abs(together/want-1) > 0.1 {
			t.Errorf("α = %g: got %.3f, want %.3f", alpha, together, want)
		}
	}
}
