package ingest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"gossipdex/pkg/table"
)

// The builders write to memory, which cannot fail.

func encoded(order binary.ByteOrder, values ...any) string {
	var data []byte
	for _, value := range values {
		data, _ = binary.Append(data, order, value)
	}
	return string(data)
}

func npy(descr, fortran, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	return npyMagic + "\x01\x00" + encoded(le, uint16(len(header))) + header + data
}

func siftgeo(x float32, first uint8) string {
	return encoded(le, [9]float32{x, 2, 3, 4}, int32(128), [128]uint8{first})
}

func tarOf(namesAndContents ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(namesAndContents); i += 2 {
		_ = w.WriteHeader(&tar.Header{Name: namesAndContents[i], Size: int64(len(namesAndContents[i+1]))})
		_, _ = io.WriteString(w, namesAndContents[i+1])
	}
	_ = w.Close()
	return out.String()
}

func zipOf(namesAndContents ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(namesAndContents, 2) {
		if member, err := w.Create(file[0]); err == nil {
			_, _ = io.WriteString(member, file[1])
		}
	}
	_ = w.Close()
	return out.String()
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

func zstdOf(content string) string { return string(zstd.EncodeTo(nil, []byte(content))) }

func asJSON(t table.Table, err error) (string, error) {
	var out strings.Builder
	if err == nil {
		err = table.Write(&out, table.JSONLines, t)
	}
	return out.String(), err
}

func readJSON(content string) (string, error) {
	return asJSON(Read("in", strings.NewReader(content), Options{}))
}

const (
	wholeRows = "{\"vector\":[1,2,3]}\n{\"vector\":[4,5,6]}\n"
	floatRows = "{\"vector\":[1.0,2.0,3.0]}\n{\"vector\":[4.0,5.0,6.0]}\n"
)

func siftgeoRow(id string) string {
	return fmt.Sprintf(`{"id":%q,"vectors":[[7%s]],"keypoints":[{"x":1.5,"y":2.0,"scale":3.0,"angle":4.0}]}`+"\n", id, strings.Repeat(",0", 127))
}

var binaryFiles = map[string]struct{ content, want string }{
	"fvecs":       {encoded(le, int32(3), []float32{1, 2, 3}, int32(3), []float32{4, 5, 6}), floatRows},
	"ivecs":       {encoded(le, []int32{3, 1, 2, 3, 3, 4, 5, 6}), wholeRows},
	"bvecs":       {encoded(le, int32(3), []uint8{1, 2, 3}, int32(3), []uint8{4, 5, 6}), wholeRows},
	"npy":         {npy("|u1", "False", "(2, 3)", "\x01\x02\x03\x04\x05\x06"), wholeRows},
	"big-endian":  {npy(">i2", "False", "(2L, 3L)", encoded(binary.BigEndian, []int16{1, 2, 3, 4, 5, 6})), wholeRows},
	"Fortran":     {npy("<f8", "True", "(2, 3)", encoded(le, []float64{1, 4, 2, 5, 3, 6})), floatRows},
	"bags":        {npy("|u1", "True", "(1, 2, 3)", "\x01\x04\x02\x05\x03\x06"), "{\"vectors\":[[1,2,3],[4,5,6]]}\n"},
	"siftgeo":     {siftgeo(1.5, 7), siftgeoRow("in")},
	"siftgeo zip": {zipOf(`d\a.siftgeo`, siftgeo(1.5, 7)), siftgeoRow("d/a.siftgeo")},
	"siftgeo tar": {
		tarOf("./d/a.siftgeo", siftgeo(1.5, 7), "d/._a.siftgeo", "x", "README", "x", "b.siftgeo", ""),
		siftgeoRow("d/a.siftgeo") + "{\"id\":\"b.siftgeo\",\"vectors\":[],\"keypoints\":[]}\n",
	},
}

func TestBinaryFormatsThroughAPipe(t *testing.T) {
	for name, file := range binaryFiles {
		for _, content := range []string{file.content, gzipped(file.content), zstdOf(file.content)} {
			if got, err := readJSON(content); err != nil || got != file.want {
				t.Errorf("%s: got %s, %v", name, got, err)
			}
			if got, err := readJSON(content[:len(content)*2/3-1]); err == nil {
				t.Errorf("%s: cut short, it gives %s", name, got)
			}
		}
	}
}

func TestBinaryErrorsNameTheCause(t *testing.T) {
	archive := tarOf("a.siftgeo", siftgeo(1, 1))
	for content, want := range map[string]string{
		npy("|O", "False", "(2, 3)", ""):                     "holds objects",
		npy("|u1", "False", "(1,)", "x"):                     "shape (1,)",
		npy("|u1", "False", "(1, 1)", "xy"):                  "more bytes follow",
		npy("<f4", "True", "(99999999999999999999, 3)", "x"): "cut short",
		npy("<f4", "False", "(1, 99999999)", "x"):            "outside the limits",
		archive[:len(archive)-2*512]:                         "cut short",
		tarOf("a.siftgeo", siftgeo(1, 1)+"x"):                "in: a.siftgeo: descriptor 2 is cut short",
		zipOf("a.npy", "x"):                                  "in: a.npy: its .npy header is damaged",
		"\x89HDF\r\n":                                        "HDF5",
		"a,b\n1,2\n" + table.BrokenLine + "\n":               "the command that wrote it failed",
	} {
		if _, err := readJSON(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRowsThatShareAnIDMakeABag(t *testing.T) {
	const want = `{"id":"p","note":"sun","at":["l","r"],"vectors":[[1.0,2.0],[5.0,6.0]]}
{"id":"q","note":"rain","at":["l"],"vectors":[[3.0,4.0]]}
`
	for _, rows := range []string{"p,1,2,sun,l\np,5,6,sun,r\nq,3,4,rain,l\n", "p,1,2,sun,l\nq,3,4,rain,l\np,5,6,sun,r\n"} {
		in, err := Read("in", strings.NewReader("id,a,b,note,at\n"+rows), Options{})
		if err != nil {
			t.Fatal(err)
		}
		layout, err := FindVectors(in, Options{})
		if err == nil {
			in, _, err = AsBags(in, layout)
		}
		if got, err := asJSON(in, err); err != nil || got != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

// The quick way through whole numbers holds for most chunks here, and must agree with the other.
func TestWholeNumbersSurvive(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("id,name,late")
	for i := range 16 {
		fmt.Fprintf(&text, ",c%d", i)
	}
	text.WriteString("\n")
	const rows = 20_000
	for row := range rows {
		late := fmt.Sprint(row)
		if row == rows-1 {
			late = "007"
		}
		fmt.Fprintf(&text, "%d,n%d,%s", 999_990_000+row, row, late)
		for range 16 {
			fmt.Fprintf(&text, ",%d", rng.IntN(256)>>rng.IntN(8))
		}
		text.WriteString("\n")
	}
	in, err := Read("in", strings.NewReader(strings.ReplaceAll(text.String(), "\n", "\r\n")), Options{})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := table.Write(&out, table.CSV, in); err != nil || out.String() != text.String() {
		t.Errorf("the rows changed: %v", err)
	}
	if id, c0 := in.Schema.Column("id").Type(), in.Schema.Column("c0").Type(); id != "int64" || c0 != "uint8" {
		t.Errorf("the types are %s and %s", id, c0)
	}
}

// FuzzRead covers text, .npy, the record formats, archives and compression.
func FuzzRead(f *testing.F) {
	for _, text := range sameVectors {
		f.Add(text)
	}
	for _, file := range binaryFiles {
		f.Add(file.content)
	}
	f.Add("id,keywords\n1,\"['a', 'b']\"\n2,c;d\n")
	f.Add("1,2,3,4,5,6,7\n8,9,10,0,1,2,x\n")
	f.Add(tarOf("k=1/a.csv", oneRow) + tarOf("k=2/a.csv", oneRow))
	f.Add(zipOf("x.npy", byteRows(1), "ids.npy", byteColumn(1)))
	f.Add(encoded(le, []uint32{1, 2}, []float32{1.5, -2}))
	f.Add(gzipped("a,b\n1,2\n"))
	f.Add(zstdOf("a,b\n1,2\n"))
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := readVectors(content); err != nil && !strings.HasPrefix(err.Error(), "in: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func BenchmarkWholeNumbersToArrow(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	text := []byte("id" + strings.Repeat(",", 68) + "\n")
	for row := range 200_000 {
		text = fmt.Append(text, row)
		for column := range 68 {
			text = fmt.Append(text, ",", rng.IntN(2+column%5*column%16))
		}
		text = append(text, '\n')
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		in, err := Read("in", bytes.NewReader(text), Options{})
		if err == nil {
			err = table.Write(io.Discard, table.Arrow, in)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
