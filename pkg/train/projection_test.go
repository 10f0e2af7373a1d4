package train

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/vec"
)

func TestPeersAcceptEachOthersAxesOfZeros(t *testing.T) {
	withZeros := decaying(300, 1024, 0, 0.5)
	for row := range withZeros.Rows() {
		clear(withZeros.Row(row)[128:256])
	}
	for name, c := range map[string]struct {
		x    vec.Matrix
		rank int
	}{"more axes than vectors": {decaying(9, 1024, 0, 0.5), 8}, "columns of zeros": {withZeros, 16}} {
		if p := projected(t, c.x, 3, 16, func(*ProjectionOptions) {}); p.Rank() != c.rank {
			t.Errorf("%s: got %d axes, want %d", name, p.Rank(), c.rank)
		}
	}
}

// unevenColumns has some that are related, and whose deviations fall from 10⁵ to 1. Then come the sum of
// the first two, that of the last two, and constants.
func unevenColumns(seed uint64, free, constants int) vec.Matrix {
	rng, x := rand.New(rand.NewPCG(seed, 2)), linalg.Zeros(2000, free+2+constants)
	for i := range x.Rows() {
		row, common := x.Row(i), rng.NormFloat64()
		for j := range free {
			row[j] = float32((3 + rng.NormFloat64() + common/2) * math.Pow(1e5, 1-float64(j)/float64(free-1)))
		}
		row[free], row[free+1] = row[0]+row[1], row[free-2]+row[free-1]
		for j := range constants {
			row[free+2+j] = 0.1 * float32(j)
		}
	}
	return x
}

func TestPCAKeepsRealAxesOfSmallVariance(t *testing.T) {
	for seed := range uint64(6) {
		free, constants, nodes := 4+3*int(seed), 40*int(seed%2), 1+int(seed%3)*2
		x := unevenColumns(seed, free, constants)
		p := projected(t, x, nodes, free+2, func(o *ProjectionOptions) { o.Whitening = 1 })
		if p.Rank() != free {
			t.Errorf("seed %d: got %d axes, want %d: %g", seed, p.Rank(), free, p.Variances)
			continue
		}
		var reference stat.PC
		reference.PrincipalComponents(dense(x), nil)
		for i, want := range reference.VarsTo(nil)[:free] {
			if got := float64(p.Variances[i]); math.Abs(got/want-1) > 0.02 {
				t.Errorf("seed %d: variance %d is %g, want %g", seed, i, got, want)
			}
		}
		stored, err := p.Table()
		if err == nil {
			p, err = model.ReadProjection(stored)
		}
		if err != nil {
			t.Fatal(err)
		}
		whitened := dense(p.Project(x))
		for i := range free {
			if got := stat.Variance(mat.Col(nil, i, whitened), nil); math.Abs(got-1) > 0.02 {
				t.Errorf("seed %d: whitened, axis %d has variance %g", seed, i, got)
			}
		}
	}
}

func TestRoundedMessagesNeitherInventNorHideAxes(t *testing.T) {
	const rows, dim, axes = 200, 1024, 8
	drawn := func() vec.Matrix { return decaying(rows, dim, 0, 0.5) }
	largeColumn, tiny := drawn(), drawn()
	for row := range rows {
		largeColumn.Row(row)[0] *= 1e5
	}
	kernel.Scale(tiny.Floats, 1e-14)
	for name, c := range map[string]struct {
		x    vec.Matrix
		rank int
	}{
		"low rank":     {linalg.Product(decaying(rows, 3, 0, 0.5), decaying(3, dim, 0, 0)), 3},
		"large column": {largeColumn, axes},
		"tiny":         {tiny, axes},
	} {
		p := projected(t, c.x, 3, axes, func(*ProjectionOptions) {})
		if p.Rank() != c.rank {
			t.Errorf("%s: got %d axes, want %d: %g", name, p.Rank(), c.rank, p.Variances)
			continue
		}
		var reference stat.PC
		reference.PrincipalComponents(dense(c.x), nil)
		for i, want := range reference.VarsTo(nil)[:c.rank] {
			if got := float64(p.Variances[i]); math.Abs(got/want-1) > 0.03 {
				t.Errorf("%s: variance %d is %g, want %g", name, i, got, want)
			}
		}
	}
}
