package signature

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// input has the words (0, 0), (10, 10) and (90, 90), an empty bag, and a bag whose residuals are
// (1, 0) and (3, 0) in the first cell and (-1, 9) in the second.
func input(t *testing.T) Input {
	t.Helper()
	vectors := table.NewVectors("", vec.Matrix{Dim: 2, Bytes: []uint8{1, 0, 9, 19, 3, 0}})
	bags := table.Of(table.Meta{}, table.NewBatch(table.NewLists(table.Bag, vectors, []int{0, 0, 3})))
	layout, err := ingest.FindVectors(bags, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	words := vec.Matrix{Dim: 2, Floats: []float32{0, 0, 10, 10, 90, 90}}
	return Input{Source: Source{bags, layout}, Model: &model.Model{Codebooks: []model.Codebook{{Cells: kmeans.EmptyCells(words)}}}}
}

// expectDirection checks the signatures of input's bags, and returns their fingerprint.
func expectDirection(t *testing.T, in Input, encoder Encoder, direction []float64) string {
	t.Helper()
	out, err := Encode(in, encoder)
	if err != nil {
		t.Fatal(err)
	}
	all, _ := out.ReadAll()
	got, _ := all.Column(table.Vector).Vectors()
	want := append(make([]float64, len(direction)), direction...)
	floats.Scale(1/floats.Norm(want, 2), want)
	if !slices.EqualFunc(got.Floats, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-6 }) {
		t.Errorf("%T%+v: got %v, want %v", encoder, encoder, got.Floats, want)
	}
	return out.Meta.Space.Fingerprint
}

func TestSignaturesWorkedByHand(t *testing.T) {
	fingerprints := map[string]bool{}
	for encoder, direction := range map[Encoder][]float64{
		BoW{Power: 1}:                       {2, 1, 0},
		BoW{Power: 0.5}:                     {math.Sqrt2, 1, 0},
		BoW{Power: 0}:                       {1, 1, 0},
		VLAD{Power: 1, UnitResiduals: true}: {2, 0, -1 / math.Sqrt(82), 9 / math.Sqrt(82), 0, 0},
		// Each cell has Σ r, and then the triangle of Σ (r rᵀ − I/2).
		VLAT{Power: 1}: {
			2, 0, 1, 0, -1, -1 / math.Sqrt(82), 9 / math.Sqrt(82), 1./82 - 0.5, -9 * math.Sqrt2 / 82, 81./82 - 0.5, 0, 0, 0, 0, 0,
		},
		VLAD{Power: 1}:                   {4, 0, -1, 9, 0, 0},
		VLAD{Power: 0.5}:                 {2, 0, -1, 3, 0, 0},
		VLAD{Power: 0.5, CellNorm: true}: {math.Sqrt(10), 0, -1, 3, 0, 0},
	} {
		fingerprint := expectDirection(t, input(t), encoder, direction)
		if fingerprints[fingerprint] {
			t.Errorf("%+v shares the fingerprint %q", encoder, fingerprint)
		}
		fingerprints[fingerprint] = true
	}
}

func TestAssign(t *testing.T) {
	out, err := Assign(input(t))
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	const want = `{"id":0,"word":[],"distance":[]}
{"id":1,"word":[0,1,0],"distance":[1.0,82.0,9.0]}
`
	if err := table.Write(&got, table.JSONLines, out); err != nil || got.String() != want {
		t.Errorf("got %s, %v", &got, err)
	}
}
