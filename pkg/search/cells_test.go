package search

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// around draws rows near centres, each picked at random.
func around(rng *rand.Rand, centres vec.Matrix, rows int, spread float64) vec.Matrix {
	x := linalg.Zeros(rows, centres.Dim)
	for i := range rows {
		for d, v := range centres.Row(rng.IntN(centres.Rows())) {
			x.Row(i)[d] = v + float32(spread*rng.NormFloat64())
		}
	}
	return x
}

func normal(rng *rand.Rand, rows, dim int, spread float64) vec.Matrix {
	return around(rng, linalg.Zeros(1, dim), rows, spread)
}

func mapped(x vec.Matrix, f func(float32) float32) vec.Matrix {
	x = x.Clone()
	for i, v := range x.Floats {
		x.Floats[i] = f(v)
	}
	return x
}

func asBytes(x vec.Matrix) vec.Matrix {
	return mapped(x, func(v float32) float32 { return float32(math.Round(float64(min(255, max(0, 128+30*v))))) }).Narrowed()
}

func mustIndex(t *testing.T, data vec.Matrix, o IndexOptions) *VectorIndex {
	t.Helper()
	x, err := IndexVectors(vec.Blocks{data.Slice(0, data.Rows()/3), data.Slice(data.Rows()/3, data.Rows())}, o)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func mustSearch(t *testing.T, x *VectorIndex, queries vec.Matrix, o Options, recall float64) []Found {
	t.Helper()
	found, err := x.Search(queries, o, recall)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func scanned(data, queries vec.Matrix, o Options) [][]Match {
	s := NewScanner(queries, o)
	s.Add(data)
	return s.Matches()
}

// awkward are tables on which rounding or a bound could lose a match.
func awkward(rng *rand.Rand) map[string]vec.Matrix {
	plain := normal(rng, 700, 19, 1)
	outlier, zeros := plain.Clone(), plain.Clone()
	outlier.Floats[3], outlier.Floats[500*19] = 1e12, -1e9
	clear(zeros.Floats[:19*20])
	clear(zeros.Floats[19*400:])
	return map[string]vec.Matrix{
		"floats": plain, "bytes": asBytes(plain), "outliers": outlier, "zeros": zeros,
		"whole floats":        asBytes(plain).Widened(),
		"far from the origin": mapped(plain, func(v float32) float32 { return v + 1e5 }),
		"tiny":                mapped(plain, func(v float32) float32 { return v * 1e-20 }),
		"huge":                mapped(plain, func(v float32) float32 { return v * 1e14 }),
		"copies":              around(rng, plain.Slice(0, 7), 700, 0),
		"all the same":        around(rng, plain.Slice(0, 1), 100, 0),
		"one row":             plain.Slice(0, 1),
		"three rows":          plain.Slice(0, 3),
		"one coordinate":      asBytes(normal(rng, 300, 1, 1)),
	}
}

func TestFullRecallGivesTheScansMatches(t *testing.T) {
	for name, data := range awkward(rand.New(rand.NewPCG(1, 1))) {
		queries := data.Slice(0, min(40, data.Rows()))
		for _, metric := range Metrics {
			x := mustIndex(t, data, IndexOptions{Metric: metric, Cells: 5})
			for _, top := range []int{0, 1, 25} {
				o := Options{Metric: metric, Top: top, Skip: func(query, row int) bool { return query == row }}
				want := scanned(data, queries, o)
				for query, got := range mustSearch(t, x, queries, o, 1) {
					if !slices.Equal(got.Matches, want[query]) {
						t.Fatalf("%s by %s, top %d, query %d: got %v, want %v", name, metric, top, query, got.Matches, want[query])
					}
				}
			}
		}
	}
}

// With one cell every vector is looked at, so the screen alone could lose a match.
func TestScreenLosesNoMatch(t *testing.T) {
	for name, data := range awkward(rand.New(rand.NewPCG(2, 1))) {
		queries := data.Slice(0, min(40, data.Rows()))
		for _, metric := range Metrics {
			x := mustIndex(t, data, IndexOptions{Metric: metric, Cells: 1})
			x.calibrations[0].reaches[0] = 0
			o := Options{Metric: metric, Top: 10}
			want := scanned(data, queries, o)
			for query, got := range mustSearch(t, x, queries, o, 0) {
				isClose := func(a, b Match) bool {
					rounding := 1e-6
					if metric == Dot {
						rounding *= math.Abs(float64(want[query][0].Score))
					}
					return a == b || metric != L2 && math.Abs(float64(a.Score-b.Score)) <= rounding
				}
				if !slices.EqualFunc(got.Matches, want[query], isClose) {
					t.Fatalf("%s by %s, query %d: got %v, want %v", name, metric, query, got.Matches, want[query])
				}
			}
		}
	}
}

func TestRecallHoldsForFreshQueries(t *testing.T) {
	const rows, asked, dim = 8000, 600, 12
	rng := rand.New(rand.NewPCG(3, 1))
	fresh := func(rows int) vec.Matrix { return normal(rng, rows, dim, 1) }
	clusters := normal(rng, 40, dim, 3)
	for name, c := range map[string]struct{ data, queries vec.Matrix }{
		"one cloud":       {fresh(rows), fresh(asked)},
		"bytes":           {asBytes(fresh(rows)), asBytes(fresh(asked))},
		"unit vectors":    {linalg.UnitRows(fresh(rows)), linalg.UnitRows(fresh(asked))},
		"clusters":        {around(rng, clusters, rows, 1), around(rng, clusters, asked, 1)},
		"other clusters":  {around(rng, clusters, rows, 1), normal(rng, asked, dim, 3)},
		"near-duplicates": {around(rng, fresh(rows/20), rows, 0.01), fresh(asked)},
		"a small table":   {fresh(150), fresh(asked)},
	} {
		for _, metric := range []Metric{L2, Cosine, Dot} {
			x := mustIndex(t, c.data, IndexOptions{Metric: metric})
			for _, top := range []int{1, 3, 10, 50} {
				o := Options{Metric: metric, Top: top}
				truth := scanned(c.data, c.queries, o)
				for _, recall := range []float64{0.8, 0.95} {
					var right, scored float64
					for query, got := range mustSearch(t, x, c.queries, o, recall) {
						last := truth[query][top-1].Score
						if metric == Dot {
							last -= 1e-6 * max(last, -last) // summed in another order
						}
						right += float64(len(slices.DeleteFunc(got.Matches, func(m Match) bool { return m.Score < last-1e-6 })))
						scored += float64(got.Scored)
					}
					what := fmt.Sprintf("%s by %s, top %d at %g", name, metric, top, recall)
					if got := right / float64(asked*top); got < recall {
						t.Errorf("%s: the recall is %.3f", what, got)
					}
					if share := scored / (asked * rows); metric != Dot && top <= 10 && share > 0.5 {
						t.Errorf("%s: %.2f of the vectors were scored", what, share)
					}
				}
			}
		}
	}
}

func TestRecallHoldsAboveALowestScore(t *testing.T) {
	const asked, recall = 1000, 0.99
	rng := rand.New(rand.NewPCG(7, 1))
	data := normal(rng, 4000, 24, 1)
	nearCopies := around(rng, data, asked, 0.2)
	for metric, lowest := range map[Metric]float64{L2: -1.3, Cosine: 0.97} {
		o := Options{Metric: metric, Top: 10, MinScore: &lowest}
		truth := scanned(data, nearCopies, o)
		var found, all float64
		for query, got := range mustSearch(t, mustIndex(t, data, IndexOptions{Metric: metric}), nearCopies, o, recall) {
			if slices.ContainsFunc(got.Matches, func(m Match) bool { return m.Score < float32(lowest) }) {
				t.Fatalf("%s: %v go below %g", metric, got.Matches, lowest)
			}
			found += float64(len(got.Matches))
			all += float64(len(truth[query]))
		}
		if all < asked/2 || found < recall*all {
			t.Errorf("%s: %g of %g matches were found", metric, found, all)
		}
	}
}

func TestRoutedVectorsFindThemselves(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 1))
	floats := normal(rng, 16000, 6, 1)
	for metric, data := range map[Metric]vec.Matrix{L2: asBytes(floats), Cosine: floats} {
		built := mustIndex(t, data, IndexOptions{Metric: metric, Cells: 400})
		d := wire.NewDecoder(wire.Marshal(built))
		x := DecodeVectorIndex(d, built.Pages())
		if err := d.Finish(); err != nil || len(x.routes.around) == 0 {
			t.Fatalf("%s: no routes were read back: %v", metric, err)
		}
		x.ReadPage = built.ReadPage
		for query, found := range mustSearch(t, x, data, Options{Metric: metric, Top: 10}, 0.01) {
			if !slices.ContainsFunc(found.Matches, func(m Match) bool { return m.Row == query }) {
				t.Fatalf("%s: row %d found only %v", metric, query, found.Matches)
			}
		}
	}
}

// Vectors are put into cells by distance, but these queries rank the cells by angle.
func TestVectorsOfAnyLengthFindThemselvesByCosine(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 1))
	data := around(rng, normal(rng, 10, 24, 1.5), 2000, 1)
	for i := range data.Rows() {
		kernel.Scale(data.Row(i), float32(math.Exp(4*rng.NormFloat64())))
	}
	for _, built := range []Metric{"", Cosine} {
		x := mustIndex(t, data, IndexOptions{Metric: built})
		for query, found := range mustSearch(t, x, data, Options{Metric: Cosine, Top: 1}, 0.01) {
			if found.Matches[0].Row != query {
				t.Fatalf("built for %q: row %d found %v", built, query, found.Matches)
			}
		}
	}
}

func TestAnswersDependOnNeitherCoresNorOtherQueries(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 1))
	data, queries := normal(rng, 3000, 20, 1), normal(rng, 200, 20, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := mustIndex(t, data, IndexOptions{})
	runtime.GOMAXPROCS(4)
	x := mustIndex(t, data, IndexOptions{})
	if !slices.Equal(wire.Marshal(alone), wire.Marshal(x)) {
		t.Error("the index depends on the number of cores")
	}
	for _, metric := range x.Calibrated() {
		o := Options{Metric: metric, Top: 10}
		for query, together := range mustSearch(t, x, queries, o, 0.9) {
			if single := mustSearch(t, x, queries.Slice(query, query+1), o, 0.9); !reflect.DeepEqual(single[0], together) {
				t.Fatalf("%s, query %d: %v alone, and %v among others", metric, query, single[0], together)
			}
		}
	}
}

func TestIndexIsReadBack(t *testing.T) {
	data := normal(rand.New(rand.NewPCG(5, 1)), 600, 2000, 1)
	built := mustIndex(t, data, IndexOptions{Cells: 2, Metric: L2})
	encoded := wire.Marshal(built)
	d := wire.NewDecoder(encoded)
	x := DecodeVectorIndex(d, built.Pages())
	if err := d.Finish(); err != nil || x.Pages() <= x.Cells() {
		t.Fatalf("%d pages for %d cells: %v", x.Pages(), x.Cells(), err)
	}
	x.ReadPage = built.ReadPage
	if back, err := x.Vectors(); err != nil || !reflect.DeepEqual(back, data) {
		t.Errorf("other vectors came back: %v", err)
	}

	for name, spoil := range map[string]func(page []byte) []byte{
		"a short page":    func(page []byte) []byte { return page[4:] },
		"a row too large": func(page []byte) []byte { page[2] = 1; return page },
	} {
		x.ReadPage = func(number int, buffer *[]byte) ([]byte, error) {
			page, err := built.ReadPage(number, buffer)
			return spoil(page), err
		}
		if _, err := x.Search(data.Slice(0, 1), Options{Metric: L2, Top: 1}, 0.9); !errors.Is(err, ErrBadPage) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	for length := 0; length < len(encoded); length += 1 + length/8 {
		d := wire.NewDecoder(encoded[:length])
		if DecodeVectorIndex(d, built.Pages()); d.Finish() == nil {
			t.Errorf("its first %d bytes passed for the whole", length)
		}
	}
}
