package table

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/vec"
)

func rereadParquet(data []byte) (Meta, string, error) {
	table, err := ReadParquet("in.parquet", sectionOf(data))
	if err != nil {
		return Meta{}, "", err
	}
	var out strings.Builder
	err = Write(&out, JSONLines, table)
	return table.Meta, out.String(), err
}

// theirParquet is rows.jsonl as pyarrow and polars save it, in every encoding and compression.
func theirParquet(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/*.parquet")
	all := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = data
	}
	if len(all) == 0 {
		t.Fatal("no Parquet files in testdata")
	}
	return all
}

func TestTheirParquet(t *testing.T) {
	want, err := os.ReadFile("testdata/rows.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for path, data := range theirParquet(t) {
		if _, got, err := rereadParquet(data); err != nil || got != string(want) {
			t.Errorf("%s: got %s, %v", path, got, err)
		}
	}
}

func TestOurParquet(t *testing.T) {
	meta, batch := sample()
	data := written(t, Parquet, Of(meta, batch, batch.Slice(1, 3)))
	gotMeta, got, err := rereadParquet(data)
	if want := strings.Join(sampleRows, "") + strings.Join(sampleRows[1:], ""); err != nil || got != want || !reflect.DeepEqual(gotMeta, meta) {
		t.Errorf("got %v, %s, %v", gotMeta, got, err)
	}
	for n := range data {
		if _, _, err := rereadParquet(data[:n]); err == nil {
			t.Errorf("no error after %d of %d bytes", n, len(data))
		}
	}
}

func TestDamagedParquetIsAnErrorThatNamesTheFile(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	all := theirParquet(t)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		for range 200 {
			data := bytes.Clone(all[path])
			damage := []byte{byte(rng.Uint32())}
			if rng.IntN(2) == 0 {
				damage = []byte("\xfe\xff\xff\xff\x0f") // a count of 2^31 - 1
			}
			copy(data[rng.IntN(len(data)):], damage)
			_, _, err := rereadParquet(data)
			if err != nil && (!strings.HasPrefix(err.Error(), "in.parquet: ") || strings.Contains(err.Error(), "\n")) {
				t.Errorf("%s: %q", path, err)
			}
		}
	}
}

func TestParquetChecksumsGuardTheValues(t *testing.T) {
	const value = "a value that does not compress"
	theirs, err := os.ReadFile("testdata/small/checksum.parquet") // by pyarrow
	if err != nil {
		t.Fatal(err)
	}
	ours := written(t, Parquet, Of(Meta{}, NewBatch(NewStrings(ID, []string{value}))))
	for _, data := range [][]byte{theirs, ours} {
		if _, got, err := rereadParquet(data); err != nil || !strings.Contains(got, value) {
			t.Fatalf("got %s, %v", got, err)
		}
		data[bytes.Index(data, []byte(value))] = 'b'
		if _, got, err := rereadParquet(data); err == nil {
			t.Errorf("got %s", got)
		}
	}
}

func TestFixedWidthDeltas(t *testing.T) {
	data, err := os.ReadFile("testdata/small/decimal-delta.parquet") // by pyarrow
	if err != nil {
		t.Fatal(err)
	}
	if _, got, err := rereadParquet(data); err != nil || got != "{\"price\":-1.25}\n{\"price\":null}\n{\"price\":3.50}\n" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAHugeBatchComesInPieces(t *testing.T) {
	const rows, dim = 6000, 1000
	m := vec.Matrix{Dim: dim, Floats: make([]float32, rows*dim)}
	for row := range rows {
		m.Floats[row*dim] = float32(row)
	}
	table, err := ReadArrow("in.arrow", bytes.NewReader(written(t, Arrow, Of(Meta{}, NewBatch(NewVectors(Vector, m))))))
	if err != nil {
		t.Fatal(err)
	}
	seen := 0
	for b, err := range table.Batches {
		piece, vectorErr := b.Column(Vector).Vectors()
		if err != nil || vectorErr != nil || 4*len(piece.Floats) > 2*BatchBytes || piece.Floats[0] != float32(seen) {
			t.Fatalf("after %d rows: %d more, %v, %v", seen, b.Rows(), err, vectorErr)
		}
		seen += b.Rows()
	}
	if seen != rows {
		t.Errorf("got %d rows", seen)
	}
}

func FuzzReadParquet(f *testing.F) {
	meta, batch := sample()
	f.Add(written(f, Parquet, Of(meta, batch)))
	for _, data := range theirParquet(f) {
		f.Add(data)
	}
	for _, data := range append(typedFiles(f, ".parquet"), dictionaryThenDeltas(f)) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		useAll(ReadParquet("in.parquet", sectionOf(data)))
		if _, _, err := rereadParquet(data); err != nil && !strings.HasPrefix(err.Error(), "in.parquet: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
