package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// plainError is the mean squared distance of vectors to their nearest word, all in float64.
func plainError(vectors, words [][]float64) (mqe float64) {
	for _, vector := range vectors {
		nearest := math.Inf(1)
		for _, word := range words {
			nearest = min(nearest, floats.Distance(vector, word, 2))
		}
		mqe += nearest * nearest / float64(len(vectors))
	}
	return mqe
}

func TestMovingTheDataFarAwayKeepsItsTrueError(t *testing.T) {
	for name, c := range map[string]struct {
		offset []float64
		spread float64
	}{
		"ten minutes of seconds": {[]float64{1.7e9, 0}, 600},
		"nanoseconds":            {[]float64{0, 1.7e18}, 6e11},
		"a street":               {[]float64{48.8566, 2.3522}, 1e-4},
		"large counts":           {[]float64{-123456789012, 987654321}, 50},
	} {
		var errors []float64
		for _, offset := range [][]float64{{0, 0}, c.offset} {
			rng := rand.New(rand.NewPCG(1, 2))
			vectors, nodes := make([][]float64, 2000), make([]uint32, 2000)
			for i := range vectors {
				corner := []float64{float64(i % 2), float64(i / 2 % 2)}
				for j := range corner {
					vectors[i] = append(vectors[i], offset[j]+c.spread*(corner[j]+rng.Float64()/5))
				}
				nodes[i] = uint32(i % 5)
			}
			in := table.Of(table.Meta{}, table.NewBatch(table.NewNumberLists(table.Vector, vectors), table.NewNumbers(table.Node, nodes)))
			layout, _ := ingest.FindVectors(in, ingest.Options{})
			data, err := Load(in, layout)
			if err != nil {
				t.Fatal(name, err)
			}
			m, score := trained(t, data, options(Lean, 4))
			out, _ := m.Table()
			rows, _ := out.ReadAll()
			words, _ := table.NumberLists[float64](rows.Column(table.Vector))
			errors = append(errors, plainError(vectors, words), score.MQE())
		}
		if slices.Max(errors) > 1.0001*slices.Min(errors) {
			t.Errorf("%s: the true and the stated error are %v near the origin, and %v far from it", name, errors[:2], errors[2:])
		}
	}
}
