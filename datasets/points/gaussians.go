// Package points makes up tables of vectors on which to learn codebooks.
package points

import (
	"math"
	"math/rand/v2"
	"strconv"

	"gossipdex/internal/random"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Gaussians is the gossip paper's synthetic data: each node draws from normal laws of its own, whose
// number, means and covariances are random, so that no node's data looks like the whole.
type Gaussians struct {
	Nodes, RowsPerNode, Dim int
	// Components is the most laws that a node has.
	Components int
	// Spread is a law's typical standard deviation. Means lie evenly between 0 and 100.
	Spread float64
	Seed   uint64
}

// law is a normal law: mean + shape · z, for a standard normal z. The shape has a column for each of
// a few random directions, beside noise in every direction, so that its size grows only as Dim.
type law struct {
	mean       []float64
	noise      float64
	directions [][]float64
}

func (g Gaussians) newLaw(rng *rand.Rand) law {
	const maxDirections = 4
	spread := g.Spread * math.Exp2(2*rng.Float64()-1)
	l := law{mean: make([]float64, g.Dim), noise: spread / 2, directions: make([][]float64, min(g.Dim, maxDirections))}
	for i := range l.mean {
		l.mean[i] = 100 * rng.Float64()
	}
	for d := range l.directions {
		for range g.Dim {
			l.directions[d] = append(l.directions[d], spread*rng.NormFloat64()*math.Sqrt(0.75/float64(len(l.directions))))
		}
	}
	return l
}

func (l law) draw(point []float32, rng *rand.Rand) {
	for i, mean := range l.mean {
		point[i] = float32(mean + l.noise*rng.NormFloat64())
	}
	for _, direction := range l.directions {
		z := rng.NormFloat64()
		for i, v := range direction {
			point[i] += float32(z * v)
		}
	}
}

// Table has the columns id, vector, label (the law) and node.
func (g Gaussians) Table() table.Table {
	settings := map[string]any{
		"data": "gaussians", "nodes": g.Nodes, "rows_per_node": g.RowsPerNode, "dim": g.Dim, "components": g.Components,
		"spread": g.Spread, "data_seed": g.Seed,
	}
	return generate(settings, table.ID, g.Nodes*g.RowsPerNode, 4*g.Dim+24, g.batch)
}

func (g Gaussians) batch(first, rows int) table.Batch {
	points := vec.Matrix{Dim: g.Dim, Floats: make([]float32, rows*g.Dim)}
	labels, nodes := make([]string, rows), make([]uint32, rows)
	rng := random.New(g.Seed, "points", first)
	var laws []law
	for row := range rows {
		node := (first + row) / g.RowsPerNode
		if nodes[row] = uint32(node); row == 0 || nodes[row] != nodes[row-1] {
			own := random.New(g.Seed, "laws", node)
			laws = make([]law, 1+own.IntN(g.Components))
			for i := range laws {
				laws[i] = g.newLaw(own)
			}
		}
		which := rng.IntN(len(laws))
		laws[which].draw(points.Slice(row, row+1).Floats, rng)
		labels[row] = strconv.Itoa(node*g.Components + which)
	}
	return table.NewBatch(table.NewVectors(table.Vector, points), table.NewStrings(table.Label, labels), table.NewNumbers(table.Node, nodes))
}
