package table

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gossipdex/pkg/vec"
)

func sample() (Meta, Batch) {
	meta := Meta{Kind: KindBags, IDColumn: ID, Space: Space{Descriptor: "sift"}, Stages: []Stage{{"extract", map[string]any{"by": "label"}}}}
	vectors := NewVectors("", vec.Matrix{Dim: 2, Bytes: []uint8{1, 2, 3, 4, 5, 6}})
	return meta, NewBatch(
		NewStrings(ID, []string{"a", "é", "c"}),
		NewLists(Bag, vectors, []int{0, 2, 2, 3}),
		NewStringLists(Keywords, [][]string{{"x"}, nil, {"y", "z"}}),
		NewNumbers("size", []float32{0.5, 0, 2}).WithNulls([]bool{true, false, true}),
		NewStructs("place", NewNumbers("x", []int32{1, 2, 3}), NewBools("seen", []bool{true, false, true})),
	)
}

var sampleRows = []string{
	`{"id":"a","vectors":[[1,2],[3,4]],"keywords":["x"],"size":0.5,"place":{"x":1,"seen":true}}` + "\n",
	`{"id":"é","vectors":[],"keywords":[],"size":null,"place":{"x":2,"seen":false}}` + "\n",
	`{"id":"c","vectors":[[5,6]],"keywords":["y","z"],"size":2.0,"place":{"x":3,"seen":true}}` + "\n",
}

func written(t testing.TB, format Format, table Table) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, format, table); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// reread turns Arrow into JSON Lines, which touches every value.
func reread(data []byte) (Meta, string, error) {
	table, err := ReadArrow("in.arrow", bytes.NewReader(data))
	if err != nil {
		return Meta{}, "", err
	}
	all, err := table.ReadAll()
	if err != nil {
		return Meta{}, "", err
	}
	var out strings.Builder
	err = Write(&out, JSONLines, Of(Meta{}, all))
	return table.Meta, out.String(), err
}

func TestTakenRowsSurviveArrow(t *testing.T) {
	meta, batch := sample()
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		var batches []Batch
		var want string
		for range 1 + rng.IntN(3) {
			rows := make([]int, rng.IntN(12))
			for i := range rows {
				rows[i] = rng.IntN(3)
				want += sampleRows[rows[i]]
			}
			batches = append(batches, batch.Take(rows))
		}
		for _, format := range []Format{Arrow, ArrowStream} {
			gotMeta, got, err := reread(written(t, format, Of(meta, batches...)))
			if err != nil || got != want || !reflect.DeepEqual(gotMeta, meta) {
				t.Fatalf("%s: got %v, %+v and\n%s\nwant\n%s", format, err, gotMeta, got, want)
			}
		}
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	meta, batch := sample()
	for _, format := range []Format{Arrow, ArrowStream} {
		whole := written(t, format, Of(meta, batch, batch))
		for length := range len(whole) {
			if _, _, err := reread(whole[:length]); err == nil || !strings.Contains(err.Error(), "in.arrow: the Arrow stream is cut short") {
				t.Fatalf("%s cut to %d of %d bytes: %v", format, length, len(whole), err)
			}
		}
		if _, _, err := reread(bytes.Repeat(whole, 2)); err == nil || !strings.Contains(err.Error(), "more bytes follow") {
			t.Errorf("%s joined to itself: %v", format, err)
		}
	}
}

func TestEveryChangedByteOfAFileIsAnError(t *testing.T) {
	meta, batch := sample()
	whole := written(t, Arrow, Of(meta, batch))
	for at := range whole {
		for _, flip := range []byte{0x01, 0x10, 0xff} {
			whole[at] ^= flip
			if _, _, err := reread(whole); err == nil || !strings.HasPrefix(err.Error(), "in.arrow: ") {
				t.Fatalf("byte %d ^ %#x: %v", at, flip, err)
			}
			whole[at] ^= flip
		}
	}
}

func FuzzReadArrow(f *testing.F) {
	meta, batch := sample()
	f.Add(written(f, Arrow, Of(meta, batch)))
	f.Add(written(f, ArrowStream, Of(meta, batch)))
	theirs, _ := filepath.Glob("../../e2e/testdata/same-vectors/*.[af][re][ra]*")
	for _, path := range theirs {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	for _, data := range typedFiles(f, ".arrow") {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		useAll(ReadArrow("in.arrow", bytes.NewReader(data)))
		if _, _, err := reread(data); err != nil && !strings.HasPrefix(err.Error(), "in.arrow: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestJoinWidensAndFills(t *testing.T) {
	first := Of(Meta{}, NewBatch(NewNumbers(ID, []int64{1}), NewNumbers("x", []int64{2})))
	second := Of(Meta{}, NewBatch(NewNumbers("X", []float32{0.5}), NewStrings(ID, []string{"b"}), NewBools("new", []bool{true})))
	joined, err := Join([]Table{first, second})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := string(written(t, CSV, joined)), "id,x,new\n1,2.0,\nb,0.5,true\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJoinKeepsColumnsThatDifferInCase(t *testing.T) {
	for _, c := range [][3]string{
		{"x", "t T", "x,t,T\nx,,\n,t,T\n"},
		{"t", "t T", "t,T\nt,\nt,T\n"},
		{"T", "t T", "T,t\nT,\nT,t\n"},
		{"t T", "t", "t,T\nt,T\nt,\n"},
		{"t T x", "X", "t,T,x\nt,T,x\n,,X\n"},
	} {
		var tables []Table
		for _, names := range c[:2] {
			var row Batch
			for name := range strings.FieldsSeq(names) {
				row = row.With(NewStrings(name, []string{name}))
			}
			tables = append(tables, Of(Meta{}, row))
		}
		joined, err := Join(tables)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(written(t, CSV, joined)); got != c[2] {
			t.Errorf("%s and %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestTextStaysText(t *testing.T) {
	texts := []string{"=1+1", "'=x", " @a", "-", "plain", "it's", "a\x1b[2J"}
	table := func() Table { return Of(Meta{}, NewBatch(NewStrings("+h", texts))) }
	if got, want := string(written(t, CSV, table())), "'+h\n'=1+1\n''=x\n' @a\n-\nplain\nit's\na\x1b[2J\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, text := range texts {
		if got := RestoreCSVText(escapeFormula(text)); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	}
	if got := written(t, Text, table()); bytes.IndexByte(got, 0x1b) >= 0 {
		t.Errorf("an escape reaches the terminal: %q", got)
	}
}

func TestHalfToFloat(t *testing.T) {
	for half, want := range map[uint16]float32{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 0x0001: 0x1p-24, 0: 0} {
		if got := halfToFloat(half); got != want {
			t.Errorf("%#x is %g, want %g", half, got, want)
		}
	}
}

func TestWithFirstGivesABatchWithoutColumnsItsRows(t *testing.T) {
	ids := NewNumbers(ID, []int64{7, 8, 9})
	for _, b := range []Batch{{}, NewBatch(NewStrings(ID, []string{"a"})).Without(ID)} {
		if got := b.WithFirst(ids); got.Rows() != 3 || !reflect.DeepEqual(got.Names(), []string{ID}) {
			t.Errorf("it has %d rows of %v", got.Rows(), got.Names())
		}
	}
}
