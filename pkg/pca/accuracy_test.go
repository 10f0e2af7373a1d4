package pca

import (
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

const testAxes = 10

// falling draws vectors whose deviation along column j is (j+1)^−decay.
func falling(rows, dim int, decay float64) vec.Matrix {
	rng, x := rand.New(rand.NewPCG(3, 4)), linalg.Zeros(rows, dim)
	for i := range x.Floats {
		x.Floats[i] = float32(rng.NormFloat64() * math.Pow(float64(i%dim+1), -decay))
	}
	return x
}

// mixed turns vectors by a random rotation.
func mixed(x vec.Matrix) vec.Matrix {
	rotation := falling(x.Dim, x.Dim, 0)
	linalg.Orthonormalise(rotation)
	return linalg.Product(x, rotation)
}

func changed(x vec.Matrix, f func(row, column int, v float32) float32) vec.Matrix {
	for i, v := range x.Floats {
		x.Floats[i] = f(i/x.Dim, i%x.Dim, v)
	}
	return x
}

func hardData(rows, dim int) map[string]vec.Matrix {
	gentle := func() vec.Matrix { return mixed(falling(rows, dim, 0.5)) }
	outlier := gentle()
	kernel.Scale(outlier.Row(7), 1000)
	// The last axis is spread over columns that bytes would all round to zero.
	hidden := changed(falling(rows, dim, 0), func(row, column int, v float32) float32 {
		if column < testAxes-1 {
			return v * 100
		}
		return 0.3*float32(row%2) + v/100
	})
	return map[string]vec.Matrix{
		"hidden":   hidden,
		"gentle":   gentle(),
		"steep":    mixed(falling(rows, dim, 2.5)),
		"uneven":   falling(rows, dim, 4),
		"outlier":  outlier,
		"far":      changed(gentle(), func(_, _ int, v float32) float32 { return v + 1000 }),
		"tiny":     changed(gentle(), func(_, _ int, v float32) float32 { return v * 1e-13 }),
		"huge":     changed(gentle(), func(_, _ int, v float32) float32 { return v * 1e13 }),
		"bytes":    changed(gentle(), func(_, _ int, v float32) float32 { return float32(int(max(0, min(255, 40+100*v)))) }).Narrowed(),
		"low rank": mixed(changed(falling(rows, dim, 0.5), func(_, column int, v float32) float32 { return v * float32(min(1, 6/(column+1))) })),
	}
}

// Their shapes lead to rough rounds, to the covariance, and to neither.
var testShapes = map[string][2]int{"wide": {400, 270}, "tall": {2500, 70}, "thin": {900, 12}, "short": {30, 100}}

func TestFitAgreesWithAnExactDecomposition(t *testing.T) {
	for shape, size := range testShapes {
		for name, x := range hardData(size[0], size[1]) {
			t.Run(shape+" "+name, func(t *testing.T) {
				m, err := Fit(x, testAxes)
				if err != nil {
					t.Fatal(err)
				}
				checkAgainstExact(t, x, m, name == "low rank")
			})
		}
	}
}

func checkAgainstExact(t *testing.T, x vec.Matrix, m Model, isLowRank bool) {
	var covariance mat.SymDense
	var eigen mat.EigenSym
	stat.CovarianceMatrix(&covariance, mat.NewDense(x.Rows(), x.Dim, x.Plus(nil)), nil)
	covariance.ScaleSym(1-1/float64(x.Rows()), &covariance)
	eigen.Factorize(&covariance, false)
	want, rank := eigen.Values(nil), testAxes
	slices.Reverse(want)
	if isLowRank {
		rank = 6
	}
	if m.Rank() != rank {
		t.Fatalf("got %d axes, want %d: %g", m.Rank(), rank, m.Variances)
	}
	axes := mat.NewDense(rank, x.Dim, m.Axes.Slice(0, rank).Plus(nil))
	var products, along mat.Dense
	products.Mul(axes, axes.T())
	along.Product(axes, &covariance, axes.T())
	for i := range rank {
		products.Set(i, i, products.At(i, i)-1)
		if got := float64(m.Variances[i]); math.Abs(got/want[i]-1) > 0.01 || math.Abs(along.At(i, i)/got-1) > 0.01 {
			t.Errorf("axis %d claims variance %g and has %g, want %g", i, got, along.At(i, i), want[i])
		}
	}
	if miss := mat.Norm(&products, math.Inf(1)); miss > 1e-5 {
		t.Errorf("the axes are %g from orthonormal", miss)
	}
	if share := mat.Trace(&along) / floats.Sum(want[:rank]); share < 1-2*LocalTolerance {
		t.Errorf("the axes keep %g of the best", share)
	}
}

// roundsOn has an r for each rough round, an e for each exact one, and a | for each start.
func roundsOn(x vec.Matrix, tolerance float64) (rounds string) {
	r := Rules{Dim: x.Dim, Dims: testAxes, Metric: search.L2, Iterations: 50, Tolerance: tolerance, Exact: true}
	gossip.RunAlone(r.Tasks()(vec.Blocks{x}), func(_ int, current gossip.State) {
		switch s := current.(*state); {
		case s.iteration == 0:
			rounds += "|"
		case s.wasRough:
			rounds += "r"
		default:
			rounds += "e"
		}
	})
	return rounds
}

func TestRoughRoundsGiveWayToExactOnes(t *testing.T) {
	data := hardData(400, 270)
	for _, c := range []struct {
		name      string
		tolerance float64
		want      string
	}{
		{"gentle", NetworkTolerance, `^\|r+e$`},
		{"gentle", LocalTolerance, `^\|r+ee+$`},
		{"gentle", 0, `^\|r{1,9}e+$`},
		{"uneven", NetworkTolerance, `^\|e+$`},
		{"outlier", NetworkTolerance, `^\|rr?\|e+$`},
	} {
		if got := roundsOn(data[c.name], c.tolerance); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s at tolerance %g: got %s, want %s", c.name, c.tolerance, got, c.want)
		}
	}
}

func TestFitIsTheSameOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for shape, size := range testShapes {
		x := falling(size[0], size[1], 0.5)
		runtime.GOMAXPROCS(1)
		one, _ := Fit(x, testAxes)
		runtime.GOMAXPROCS(3)
		if three, err := Fit(x, testAxes); err != nil || !reflect.DeepEqual(one, three) {
			t.Errorf("%s: the models differ (%v)", shape, err)
		}
	}
}
