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

// Gaussians is the gossip paper's synthetic data: each node draws from a mixture of its own, whose
// size, means and covariances are random, so that no node's data looks like the whole.
type Gaussians struct {
	Nodes, RowsPerNode, Dim int
	// Components is the most Gaussians that a node has.
	Components int
	// Spread is a component's typical standard deviation. Means lie evenly between 0 and 100.
	Spread float64
	Seed   uint64
}

// component is one Gaussian: mean + shape · z, for a standard normal z. The shape has a column for each of
// a few random directions, beside noise in every direction, so that its size grows only as Dim.
type component struct {
	mean       []float64
	noise      float64
	directions [][]float64
}

func (g Gaussians) newComponent(rng *rand.Rand) component {
	const maxDirections = 4
	spread := g.Spread * math.Exp2(2*rng.Float64()-1)
	c := component{mean: make([]float64, g.Dim), noise: spread / 2, directions: make([][]float64, min(g.Dim, maxDirections))}
	for i := range c.mean {
		c.mean[i] = 100 * rng.Float64()
	}
	for d := range c.directions {
		for range g.Dim {
			c.directions[d] = append(c.directions[d], spread*rng.NormFloat64()*math.Sqrt(0.75/float64(len(c.directions))))
		}
	}
	return c
}

func (c component) draw(point []float32, rng *rand.Rand) {
	for i, mean := range c.mean {
		point[i] = float32(mean + c.noise*rng.NormFloat64())
	}
	for _, direction := range c.directions {
		z := rng.NormFloat64()
		for i, v := range direction {
			point[i] += float32(z * v)
		}
	}
}

// Table has the columns id, vector, label (the component) and node.
func (g Gaussians) Table() table.Table {
	settings := map[string]any{
		"data": "gaussians", "nodes": g.Nodes, "rows_per_node": g.RowsPerNode, "dim": g.Dim, "components": g.Components,
		"spread": g.Spread, "data_seed": g.Seed,
	}
	return generate(settings, table.ID, g.Nodes*g.RowsPerNode, 4*g.Dim+24, g.batch)
}

func (g Gaussians) batch(first, rows int) table.Batch {
	points := vec.Matrix{Dim: g.Dim, Floats: make([]float32, rows*g.Dim)}
	labels := make([]string, rows)
	nodes := make([]uint32, rows)
	rng := random.New(g.Seed, "points", first)
	var mixture []component
	for row := range rows {
		node := (first + row) / g.RowsPerNode
		nodes[row] = uint32(node)
		if row == 0 || nodes[row] != nodes[row-1] {
			own := random.New(g.Seed, "laws", node)
			mixture = make([]component, 1+own.IntN(g.Components))
			for i := range mixture {
				mixture[i] = g.newComponent(own)
			}
		}
		which := rng.IntN(len(mixture))
		mixture[which].draw(points.Slice(row, row+1).Floats, rng)
		labels[row] = strconv.Itoa(node*g.Components + which)
	}
	return table.NewBatch(table.NewVectors(table.Vector, points), table.NewStrings(table.Label, labels), table.NewNumbers(table.Node, nodes))
}
