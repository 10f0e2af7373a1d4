package points

import (
	"testing"

	"gonum.org/v1/gonum/stat"

	"gossipdex/pkg/table"
)

func TestGaussiansAreTightComponentsThatEachBelongToOneNode(t *testing.T) {
	all, err := Gaussians{Nodes: 30, RowsPerNode: 6000, Dim: 2, Components: 3, Spread: 1, Seed: 1}.Table().ReadAll() // several batches
	if err != nil || all.Rows() != 180_000 {
		t.Fatal(all.Rows(), err)
	}
	points, _ := all.Column(table.Vector).Vectors()
	labels, _ := all.Column(table.Label).Strings()
	nodes, _ := table.Numbers[uint32](all.Column(table.Node))
	xs, homes := map[string][]float64{}, map[string]uint32{}
	for row, label := range labels {
		if home, seen := homes[label]; seen && home != nodes[row] {
			t.Fatalf("component %s is on two nodes", label)
		}
		xs[label], homes[label] = append(xs[label], float64(points.Floats[2*row])), nodes[row]
	}
	var means, spreads []float64
	for _, x := range xs {
		mean, spread := stat.MeanStdDev(x, nil)
		means, spreads = append(means, mean), append(spreads, spread)
	}
	if typical := stat.Mean(spreads, nil); len(xs) < 45 || len(xs) > 75 || typical < 0.8 || typical > 1.3 || stat.StdDev(means, nil) < 20 {
		t.Errorf("%d components, of spread %g, with means %v", len(xs), typical, means)
	}
}
