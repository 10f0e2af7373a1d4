package ingest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/table"
)

// byteRows is an .npy file of vectors of dimension 1.
func byteRows(values ...byte) string {
	return npy("|u1", "False", fmt.Sprintf("(%d, 1)", len(values)), string(values))
}

func byteColumn(values ...byte) string {
	return npy("|u1", "False", fmt.Sprintf("(%d,)", len(values)), string(values))
}

const oneRow = "id,a\nx,1\n"

// folders lists names and contents in turn, and gives the rows as CSV or a part of the error.
var folders = map[string]struct {
	files   []string
	options Options
	want    string
}{
	"natural order": {
		files: []string{"e_10.npy", byteRows(3), "e_2.npy", gzipped(byteRows(2)), "e_1.npy", byteRows(1)},
		want:  "vector\n[1]\n[2]\n[3]\n",
	},
	"sidecars": {
		files: []string{
			"_SUCCESS", "", ".part-0.csv.crc", "crc", "_metadata", "PAR1", "README.md", "# x", "state.json", "{\n}", "dataset_info.json", "{\n}",
			"_temporary/0/part-0.csv", oneRow, "cache-0123456789abcdef.arrow", "x", "part-0.csv", oneRow, "part-1.csv", "", "part-2", "id,a\ny,2\n",
		},
		want: oneRow + "y,2\n",
	},
	"state is data": {files: []string{"city.json", `{"a":1}`, "state.json", `{"a":2}`}, want: "a\n1\n2\n"},
	"new column":    {files: []string{"p0.jsonl", `{"a":1}`, "p1.jsonl", `{"a":2,"b":3}`}, want: "a,b\n1,\n2,3\n"},
	"Hive": {
		files: []string{"k=007/_t=a%2Fb+%3D/p.csv", oneRow, "k=" + hiveNull + "/_t=100%/p.csv", oneRow},
		want:  "id,a,k,_t\nx,1,007,a/b+=\nx,1,,100%\n",
	},
	"key in the file": {files: []string{"a=01/p.csv", oneRow}, want: oneRow},
	"split as a key":  {files: []string{"split=test/p.csv", oneRow, "split=train/p.csv", oneRow}, want: "id,a,split\nx,1,test\nx,1,train\n"},
	"ids beside": {
		files: []string{
			"e_0.npy", byteRows(1), "e_1.npy", byteRows(2, 3), "labels.npy", byteRows(7, 8, 9), "model.npy", npy("<U1", "False", "()", "m\x00\x00\x00"),
			"ids_0.npy", npy("|S2", "False", "(1,)", "a\x00"), "ids_1.npy", npy(">U2", "False", "(2,)", encoded(binary.BigEndian, []rune("é\x00bc"))),
		},
		want: "vector,id,label\n[1],a,7\n[2],é,8\n[3],bc,9\n",
	},
	"npz shards": {
		files: []string{"0.npz", zipOf("x.npy", byteRows(1), "y.npy", byteColumn(5)), "1.npz", zipOf("x.npy", byteRows(2), "y.npy", byteColumn(6))},
		want:  "vector,y\n[1],5\n[2],6\n",
	},
	"chosen array": {
		files:   []string{"a.npz", zipOf("x_train.npy", byteRows(1, 2), "y_train.npy", byteColumn(5, 6), "x_test.npy", byteRows(3), "y_test.npy", byteColumn(7))},
		options: Options{VectorColumn: "x_train"},
		want:    "x_train,y_train\n[1],5\n[2],6\n",
	},
	"ids in a folder": {files: []string{"emb/0.npy", byteRows(1), "ids/0.npy", byteRows(7)}, want: "vector,id\n[1],7\n"},
	"padded numbers": {
		files: []string{"e768_0.npy", byteRows(1), "e768_1.npy", byteRows(2), "ids_00.npy", byteColumn(7), "ids_01.npy", byteColumn(8)},
		want:  "vector,id\n[1],7\n[2],8\n",
	},
	"other numbers": {
		files: []string{"e_0.npy", byteRows(1), "e_1.npy", byteRows(2), "ids_1.npy", byteColumn(7), "ids_2.npy", byteColumn(8)},
		want:  "ids_1.npy: it would go with e_0.npy",
	},
	"no headers":      {files: []string{"p0.csv", "a,red\nb,blue\n", "p1.csv", "c,red\n"}, options: Options{Header: HeaderNo}, want: "id,column_2\na,red\nb,blue\nc,red\n"},
	"guessed headers": {files: []string{"p0.csv", "a,red\nb,blue\n", "p1.csv", "c,red\nd,blue\n"}, want: "--header no"},
	"one header":      {files: []string{"p0.csv", oneRow, "p1.csv", "y,2\nz,3\n"}, want: "--header no"},
	"two series":      {files: []string{"centroids.npy", byteRows(1), "e.npy", byteRows(2, 3)}, want: "choose one with --vector-column"},
	"aligned series":  {files: []string{"image/0.npy", byteRows(1), "text/0.npy", byteRows(2)}, want: "image,text\n[1],[2]\n"},
	"two arrays":      {files: []string{"a.npz", zipOf("l1.npy", byteRows(1), "l2.npy", byteRows(2))}, want: "l1,l2\n[1],[2]\n"},
	"unequal arrays":  {files: []string{"a.npz", zipOf("a.npy", byteRows(1, 2), "b.npy", byteRows(3))}, want: "choose one with --vector-column"},
	"too few ids":     {files: []string{"e.npy", byteRows(1, 2), "ids.npy", byteColumn(1)}, want: "ids.npy: its rows (1) are not those of e.npy (2)"},
	"pickled ids":     {files: []string{"e.npy", byteRows(1), "ids.npy", npy("|O", "False", "(1,)", "")}, want: "ids.npy: the array holds objects"},
	"a vector a file": {files: []string{"a1.npy", byteColumn(1), "a2.npy", byteColumn(2)}, want: "none of its arrays has the shape"},
	"other columns":   {files: []string{"a.csv", oneRow, "b.csv", "id,b\nx,1\n"}, want: "b.csv: its columns (id, b) are not those of a.csv"},
	"bad row":         {files: []string{"a.csv", oneRow, "b.csv", oneRow + "y,2\nz,3,4\n"}, want: "b.csv: line 4"},
	"empty shard":     {files: []string{"a.csv", oneRow, "b.parquet", ""}, want: "b.parquet: it is empty"},
	"splits":          {files: []string{"test/a.csv", oneRow, "train/a.csv", oneRow}, want: "different splits"},
	"copy":            {files: []string{"a.csv", oneRow, "a.csv.gz", gzipped(oneRow)}, want: "may hold the same rows"},
	"missing shard":   {files: []string{"d-0-of-3.csv", oneRow, "d-2-of-3.csv", oneRow}, want: "one of 3 shards, but it holds only 2"},
	"underscore":      {files: []string{"_old/a.csv", oneRow, "a.csv", oneRow}, want: "leading _"},
	"running job":     {files: []string{"_temporary/0/b.csv", oneRow, "a.csv", oneRow}, want: "has not finished"},
	"download":        {files: []string{"a.csv", oneRow, "b.csv.part", oneRow}, want: "unfinished copy"},
	"Delta":           {files: []string{"_delta_log/0.json", "{}", "a.csv", oneRow}, want: "a Delta table"},
	"Iceberg":         {files: []string{"metadata/v1.metadata.json", "{}", "data/a.csv", oneRow}, want: "an Iceberg table"},
	"Hudi":            {files: []string{".hoodie/hoodie.properties", "", "a.csv", oneRow}, want: "a Hudi table"},
	"archive inside":  {files: []string{"a.zip", zipOf("a.csv", oneRow)}, want: "a.zip: it is an archive within"},
	"images":          {files: []string{"a.jpg", "x"}, want: "images go to extract"},
}

func asCSV(t table.Table, err error) (string, error) {
	var out strings.Builder
	if err == nil {
		err = table.Write(&out, table.CSV, t)
	}
	return out.String(), err
}

func writeFiles(t *testing.T, namesAndContents ...string) (folder string) {
	folder = t.TempDir()
	for file := range slices.Chunk(namesAndContents, 2) {
		path := filepath.Join(folder, file[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(file[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestFoldersAndArchivesAreOneTable(t *testing.T) {
	for name, test := range folders {
		tarred := tarOf(test.files...)
		joined := tarOf(test.files[:2]...) + strings.Repeat("\x00", 2048) + tarOf(test.files[2:]...)
		archives := writeFiles(t, "in.zip", zipOf(test.files...), "in.tar", tarred, "joined.tar", joined, "in.tar.gz", gzipped(joined))
		paths, _ := filepath.Glob(filepath.Join(archives, "*"))
		for _, path := range append(paths, writeFiles(t, test.files...), Stdin) {
			got, err := asCSV(Open([]string{path}, strings.NewReader(tarred), test.options))
			if wantsRows := strings.HasSuffix(test.want, "\n"); wantsRows && (err != nil || got != test.want) || !wantsRows && !strings.Contains(fmt.Sprint(err), test.want) {
				t.Errorf("%s, as %s: got %q, %v", name, filepath.Base(path), got, err)
			}
		}
	}
}

func TestNothingAfterAnArchiveIsLost(t *testing.T) {
	for content, want := range map[string]string{
		zipOf("a.csv", oneRow) + zipOf("b.csv", oneRow):    "several zips",
		zipOf("a.csv", oneRow) + zipOf("long.csv", oneRow): "several zips",
		tarOf("a.csv", oneRow) + oneRow:                    "follows the end",
		tarOf("a.csv", oneRow) + tarOf("a.csv", oneRow):    "may hold the same rows",
	} {
		if _, err := readJSON(content); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestArraysStayAlignedAcrossBatches(t *testing.T) {
	const rows, dim = 3000, 4000
	vectors := make([]byte, rows*dim)
	ids := make([]int64, rows)
	for row := range ids {
		ids[row] = int64(row % 251)
		vectors[row*dim] = byte(row % 251)
	}
	content := zipOf("x.npy", npy("|u1", "False", fmt.Sprintf("(%d, %d)", rows, dim), string(vectors)),
		"ids.npy", npy("<i8", "False", fmt.Sprintf("(%d,)", rows), encoded(le, ids)))
	in, err := Read("in.npz", strings.NewReader(content), Options{})
	if err != nil {
		t.Fatal(err)
	}
	all, err := in.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	gotIDs, _ := table.Numbers[int64](all.Column(table.ID))
	got, _ := all.Column(table.Vector).Vectors()
	if !slices.Equal(gotIDs, ids) || !bytes.Equal(got.Bytes, vectors) {
		t.Error("the rows changed")
	}
}

func TestBigANN(t *testing.T) {
	header := encoded(le, []uint32{1, 2})
	for _, test := range [][3]string{
		{"a.fbin", header + encoded(le, []float32{1.5, -2}), "[1.5,-2.0]"},
		{"pipe", header + encoded(le, []float32{1.5, -2}), "[1.5,-2.0]"},
		{"pipe", header + encoded(le, []int32{7, 9}), "[7,9]"},
		{"a.u8bin", header + "\x01\xff", "[1,255]"},
		{"a.I8BIN.gz", gzipped(header + "\x01\xff"), "[1,-1]"},
		{"pipe", header + "\x01\xff", "named .u8bin or .i8bin"},
		{"a.u8bin", header + "\x01", "cut short"},
		{"a.u8bin", header + "\x01\x02\x03", "more bytes follow"},
	} {
		got, err := asJSON(Read(test[0], strings.NewReader(test[1]), Options{}))
		if !strings.Contains(fmt.Sprint(got, err), test[2]) {
			t.Errorf("%s: got %s, %v, want %s", test[0], got, err, test[2])
		}
	}
}

// FuzzFolder builds the archive itself, as a mutated one seldom passes its checksums. It covers the
// rules for names, .npz and Big-ANN.
func FuzzFolder(f *testing.F) {
	for _, test := range folders {
		if files := test.files; len(files) >= 4 {
			f.Add(files[0], files[1], files[len(files)-2], files[len(files)-1], uint8(0))
		}
	}
	f.Add("x.npy", byteRows(1), "ids.npy", npy("<U1", "False", "(1,)", "a\x00\x00\x00"), uint8(1))
	f.Add("0.fbin", encoded(le, []uint32{1, 1, 0}), "1.i8bin", encoded(le, []uint32{4, 1, 0}), uint8(2))
	f.Add("0", encoded(le, []uint32{2, 1, 1 << 30, 0}), "node=1/1", encoded(le, []uint32{4, 1, 0}), uint8(2))
	f.Fuzz(func(t *testing.T, name1, content1, name2, content2 string, kind uint8) {
		name := "in"
		archive := zipOf(name1, content1, name2, content2)
		switch kind % 3 {
		case 1:
			name = "in.npz"
		case 2:
			archive = tarOf(name1, content1) + tarOf(name2, content2)
		}
		in, err := Read(name, strings.NewReader(archive), Options{})
		if err == nil {
			_, err = in.ReadAll()
		}
		if err != nil && !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
