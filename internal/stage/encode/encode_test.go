package encode

import (
	"strings"
	"testing"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/model"
	"gossipdex/pkg/signature"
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
	return Input{Source: Source{Table: bags, Layout: layout}, Model: &model.Model{Codebooks: []model.Codebook{{Cells: kmeans.EmptyCells(words)}}}}
}

func TestAssign(t *testing.T) {
	out, err := Assign(input(t), false)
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

func TestSparseSignatureWorkedByHand(t *testing.T) {
	in := input(t)
	in.Model.Statistics.IDF = vec.Matrix{Dim: 1, Floats: []float32{9, 16, 1}}
	out, err := Sparse(in, signature.ASMK{})
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	const want = `{"id":0,"words":[],"weights":[],"residuals":[]}
{"id":1,"words":[0,1],"weights":[0.6,0.8],"residuals":[[255,128],[114,254]]}
`
	if err := table.Write(&got, table.JSONLines, out); err != nil || got.String() != want {
		t.Errorf("got %s, %v", &got, err)
	}
}

func TestEachEncoderAndOptionHasItsOwnFingerprint(t *testing.T) {
	seen := map[string]bool{}
	for _, e := range []signature.Encoder{
		signature.BoW{Power: 1}, signature.BoW{Power: 0.5}, signature.BoW{Power: 1, Soft: 2},
		signature.VLAD{Power: 1}, signature.VLAD{Power: 0.5}, signature.VLAD{Power: 1, CellNorm: true}, signature.VLAD{Power: 1, UnitResiduals: true},
		signature.VLAT{Power: 1}, signature.Fisher{Power: 1},
	} {
		out, err := Dense(input(t), e)
		if err != nil {
			t.Fatal(err)
		}
		fingerprint := out.Meta.Space.Fingerprint
		if seen[fingerprint] {
			t.Errorf("%T%+v shares the fingerprint %q", e, e, fingerprint)
		}
		seen[fingerprint] = true
	}
}
