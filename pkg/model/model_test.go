package model

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/pca"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

func matrix(dim int, values ...float32) vec.Matrix { return vec.Matrix{Dim: dim, Floats: values} }

func codebook(node uint32, words ...float32) Codebook {
	return Codebook{node, kmeans.Cells{Count: []float64{3, 5}, Mean: words, Distortion: []float64{0.5, 2}}}
}

// stored writes a model as a file, and opens that.
func stored(t *testing.T, m interface{ Table() (table.Table, error) }, format table.Format) table.Table {
	t.Helper()
	var file bytes.Buffer
	out, err := m.Table()
	if err = cmp.Or(err, table.Write(&file, format, out)); err != nil {
		t.Fatal(err)
	}
	return open(t, file.String())
}

func open(t *testing.T, content string) table.Table {
	t.Helper()
	in, err := ingest.Open([]string{"-"}, strings.NewReader(content), ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestModelsComeBackWhole(t *testing.T) {
	statistics := signature.Statistics{
		IDF: matrix(1, 1, 2), Axes: matrix(2, 1, 0, 0, 1), AxisVariances: matrix(1, 0.5, 0.25),
		Prior: matrix(1, 0.4, 0.6), Mean: matrix(2, 1, 2, 3, 4), Variances: matrix(2, 1, 1, 2, 1e20),
	}
	training := Training{Iterations: 7, BytesPerNode: 1.5, Crashed: []uint32{1}, Consensus: []float32{0, 1, 2, 3}}
	for _, format := range []table.Format{table.Arrow, table.Parquet} {
		for name, want := range map[string]*Model{
			"agreed":    {Codebooks: []Codebook{codebook(0, 1, 2, 3, 4.5)}},
			"differing": {Codebooks: []Codebook{codebook(0, 1, 2, 3, 4.5), codebook(2, 0, 2, 3, 4)}, Training: training},
			"encoder":   {Codebooks: []Codebook{codebook(0, 1, 2, 3, 4.5)}, Statistics: statistics},
		} {
			got, err := Read(stored(t, want, format))
			if err != nil {
				t.Fatalf("%s as %s: %v", name, format, err)
			}
			got.Name, got.Meta = "", table.Meta{}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s as %s: got %+v, want %+v", name, format, got, want)
			}
		}
		want := pca.Model{Metric: search.Dot, Mean: []float32{1, 2}, Axes: matrix(2, 0.6, 0.8), Variances: []float32{3}, Total: 4, Whitening: 0.5}
		got, err := ReadProjection(stored(t, &Projection{Model: want}, format))
		if err != nil || !reflect.DeepEqual(got.Model, want) {
			t.Errorf("a PCA as %s: got %+v, %v", format, got, err)
		}
	}
}

func TestWordsMayComeInAnyOrder(t *testing.T) {
	m, err := Read(open(t, `{"word":1,"vector":[3,4],"idf":9}`+"\n"+`{"word":0,"vector":[1,2],"idf":8}`))
	if err != nil || !slices.Equal(m.Words().Floats, []float32{1, 2, 3, 4}) || !slices.Equal(m.Statistics.IDF.Floats, []float32{8, 9}) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestBrokenCodebooksAreRefused(t *testing.T) {
	for rows, want := range map[string]string{
		`{"vector":[1]}`: `lacks the column "word"`,
		`{"word":0,"vector":[1]} {"word":2,"vector":[2]}`:                                                    "word 2 stands where word 1 should",
		`{"word":0,"vector":[1]} {"word":0,"vector":[2]}`:                                                    "word 0 stands where word 1 should",
		`{"word":0,"vector":[1],"node":0} {"word":0,"vector":[1],"node":1} {"word":1,"vector":[2],"node":1}`: "node 1 has 2 words, but node 0 has 1",
		`{"word":0,"vector":[1],"idf":-1}`:                                                                   "out of range",
		`{"word":0,"vector":[1],"prior":1}`:                                                                  "incomplete",
	} {
		if _, err := Read(open(t, strings.ReplaceAll(rows, " ", "\n"))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rows, err, want)
		}
	}
}

// Two nodes hold the words 0 and 10, and 0 and 6, so their consensus is 0 and 8. Of the vectors 1, 4.5
// and 9, the first codebook misplaces 4.5.
func TestScoreFollowsThePapersEquations(t *testing.T) {
	s := NewScore(&Model{Codebooks: []Codebook{codebook(0, 0, 10), codebook(1, 0, 6)}}, 2)
	s.Add(0, vec.Blocks{matrix(1, 1, 4.5)})
	s.Add(1, vec.Blocks{matrix(1, 9)})
	local, _ := s.LocalMQE()
	got := []float64{s.MQE(), local, s.PMM(), s.REC(), float64(s.Empty())}
	want := []float64{(1 + 20.25 + 1 + 1 + 2.25 + 9) / 6, (1 + 20.25 + 9) / 3, 1.0 / 6, 4.0 / 64, 0}
	if !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
}
