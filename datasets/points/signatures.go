package points

import (
	"math"
	"math/rand/v2"
	"strconv"

	"gossipdex/internal/random"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Signatures is clustered unit vectors, a byte a coordinate, like those of encode project. The
// clusters differ in size, and the variance falls from axis to axis as it does after a PCA. A
// smaller set with the same seed is the first rows of a larger one.
type Signatures struct {
	Rows, Dim, Clusters int
	// Spread is the standard deviation within a cluster, where that of the centres is 1.
	Spread float64
	Seed   uint64
}

// Table has the columns id, vector and label (the cluster).
func (s Signatures) Table() table.Table {
	rng := random.New(s.Seed, "centres", 0)
	centres := make([]float32, s.Clusters*s.Dim)
	for i := range centres {
		centres[i] = float32(rng.NormFloat64())
	}
	settings := map[string]any{"data": "signatures", "dim": s.Dim, "clusters": s.Clusters, "spread": s.Spread, "data_seed": s.Seed}
	t := generate(settings, table.ID, s.Rows, s.Dim+24, func(first, rows int) table.Batch {
		return s.batch(centres, random.New(s.Seed, "signatures", first), rows)
	})
	t.Meta.Similarity = string(search.Cosine128)
	return t
}

func (s Signatures) batch(centres []float32, rng *rand.Rand, rows int) table.Batch {
	points := vec.Matrix{Dim: s.Dim, Bytes: make([]uint8, rows*s.Dim)}
	labels := make([]string, rows)
	point := make([]float32, s.Dim)
	scales := make([]float32, s.Dim)
	for axis := range scales {
		scales[axis] = float32(1 / math.Sqrt(float64(axis+10)))
	}
	for row := range rows {
		cluster := int(math.Pow(rng.Float64(), 1.5) * float64(s.Clusters)) // the first are the largest
		for axis, centre := range centres[cluster*s.Dim:][:s.Dim] {
			point[axis] = scales[axis] * (centre + float32(s.Spread*rng.NormFloat64()))
		}
		kernel.Scale(point, float32(1/math.Sqrt(float64(kernel.Dot(point, point)))))
		search.ToBytes(points.Slice(row, row+1).Bytes, point)
		labels[row] = strconv.Itoa(cluster)
	}
	return table.NewBatch(table.NewVectors(table.Vector, points), table.NewStrings(table.Label, labels))
}
