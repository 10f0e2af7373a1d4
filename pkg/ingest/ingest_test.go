package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

func readVectors(text string) (vec.Matrix, error) {
	t, err := Read("in", strings.NewReader(text), Options{})
	if err != nil {
		return vec.Matrix{}, err
	}
	layout, err := FindVectors(t, Options{})
	if err != nil {
		return vec.Matrix{}, err
	}
	var all vec.Matrix
	for b, err := range t.Batches {
		if err != nil {
			return vec.Matrix{}, err
		}
		v, err := layout.Read(b)
		if err != nil {
			return vec.Matrix{}, err
		}
		all = all.Append(v.Matrix)
	}
	return all, nil
}

var sameVectors = map[string]string{
	"plain":          "id,a,b\nx,1.5,2\ny,-3,4\n",
	"no line end":    "a,b\n1.5,2\n-3,4",
	"CR only":        "a,b\r1.5,2\r-3,4\r",
	"spaces":         " ID , a , b \n\"x\", 1.5 , 2\n y, -3, +4\n",
	"decimal commas": "a;b\r\n1,5;2\r\n-3;4,0\r\n",
	"quoted commas":  "a,b\n\"1,5\",2\n-3,4\n",
	"padded title":   "Export,,\n,,\nid,a,b\nx,1.5,2\n,,\ny,-3,4\n",
	"separator hint": "sep=;\na;b\n1.5;2\n-3;4\n",
	"spare columns":  "a,b,,\n1.5,2,,\n-3,4,,\n",
	"savetxt":        "# a b\n1.5e0 2e0\n-3e0 4e0\n",
	"pandas":         ",0,1\n0,1.5,2\n1,-3,4\n",
	"pandas twice":   ",Unnamed: 0,a,b\n0,0,1.5,2\n1,1,-3,4\n",
	"write.table":    "\"name\" \"a\" \"b\"\n\"x 1\" 1.5 2\n\"y\" -3 4\n",
	"R row names":    "\"1\" 1.5 2\n\"2\" -3 4\n",
	"the word total": "id,a,b\nx,1.5,2\ntotal,-3,4\n",
	"unnamed ids":    "x,1.5,2\ny,-3,4\n",
	"other ids":      "user_id,lipid,b,node,label,note\n1,1.5,2,0,7,\"two\nlines\"\n2,-3,4,0,8,c\n",
	"titled names":   "Export, March\nid,a,b,note\nx,1.5,2,c\ny,-3,4,d\n",
	"bare commas":    "1,5;2,0\n-3,0;4,0\n",
	"bare quotes":    "a\tb\tnote\n1.5\t2\t5\" disk\n-3\t4\t\"so\" called\n",
	"UTF-16":         "\xff\xfe" + strings.Join(strings.Split("a\tb\n1.5\t2\n-3\t4\n", ""), "\x00") + "\x00",
	"list in CSV":    "id,embedding\nx,\"[1.5, 2]\"\ny,\"[-3, 4]\"\n",
	"JSON list":      "\xef\xbb\xbf{\"vector\":[1.5,2]}\r\n\r\n{\"id\":3,\"vector\":[-3,4]}",
	"JSON keys":      "{\"a\":1.5,\"b\":2}\n{\"b\":4,\"a\":-3}\n",
	"JSON bags":      "{\"vectors\":[]}\n{\"vectors\":[[1.5,2],[-3,4]]}\n",
}

func TestSameVectors(t *testing.T) {
	for name, text := range sameVectors {
		if got, err := readVectors(text); err != nil || got.Dim != 2 || !slices.Equal(got.Floats, []float32{1.5, 2, -3, 4}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "in: it is empty",
		"a,b\n1,2\n3,x\n5,6\n":         `in: line 3: column "b" holds "x"`,
		"id,a\nx,1\ny,2\nTotal,3\n":    `in: line 4: the row "Total" adds up`,
		"a,class\n1,2\n":               "as in --columns a",
		"a,b\n1,2\n3,\n":               `in: line 3: column "b" has no value`,
		"a,b\n1,2\n3,NA\n":             `in: line 3: column "b" has no value`,
		"a,b\n1,2\n3,1e39\n":           `in: line 3: column "b" holds 1e+39`,
		"a,b\n1,2\n3,4,5\n6,7\n":       "in: line 3: it has 3 fields",
		"a;b\n1,234;2\n5,678;3\n":      `in: line 2: column "a" holds "1,234", whose comma`,
		"a;b\n1,5;2.5\n":               `in: line 2: column "a" holds "1,5", whose comma`,
		"a;b\n1 234;2\n":               `in: line 2: column "a" holds "1 234"`,
		"x,2019,2020\ny,5,3\n":         "in: line 1: it could be a header or data",
		"x,1.5\n7,2.5\n":               "in: line 1: it could be a header or data",
		"7,1.5\nx,2.5\ny,3.5\n":        "give --id-column column_1",
		"index,a\n1.33,2\n":            `the column "index" may hold names or coordinates`,
		"{\"v\":[1]}\n{\"v\":[\"x\"]}": `in: line 2: column "v" holds "x"`,
		"x\n1,5\n2,5\n":                "in: line 1: it could be a title, or the header of one column",
		"a,a\n1,2\n":                   `in: line 1: two columns are named "a"`,
		"0,1\n5,6\n":                   "in: line 1: it could be a header or data",
		"id,a\nx,1\n\"y,2\nz,3\n":      "in: line 3: a quote is never closed",
		"id,a\nx,1\n\xe9,2\n":          "in: line 3: the text is not UTF-8",
		"\x89ABC\x00":                  "in none of the formats",
		"{\"a\":1}\n{\"a\":":           "in: line 2: it is not one JSON object",
		"[{\"a\":1}]":                  "in: it is one JSON array",
		"{\"v\":[1]}\n{\"v\":[1,2]}":   `in: line 2: column "v" has a vector of dimension 2 among vectors of dimension 1`,
		"{\"v\":[1,null]}":             `in: line 1: column "v" lacks coordinate 2`,
		"{\"v\":[1],\"w\":[2]}":        "choose one with --vector-column",
		"{\"keywords\":[],\"year\":1}": "in: wrong kind of table",
	} {
		if _, err := readVectors(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// A file of many chunks, with line ends inside quotes, and a column whose type only its last row shows.
func TestLongFile(t *testing.T) {
	const rows = 100_000
	var text strings.Builder
	text.WriteString("a,note\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,\"one\n\"\"two\"\"\n\"\n", i)
	}
	got, err := readVectors(text.String() + "0.5,\n")
	if err != nil || got.Rows() != rows+1 || got.Floats[rows-1] != rows-1 || got.Floats[rows] != 0.5 {
		t.Fatalf("got %d rows, %v", got.Rows(), err)
	}
	if _, err = readVectors(text.String() + "x,\n"); err == nil || !strings.Contains(err.Error(), fmt.Sprint("line ", 3*rows+2)) {
		t.Errorf("got %v", err)
	}
}

func TestKeywordsInOneCell(t *testing.T) {
	for text, want := range map[string]string{
		"id,Keywords\n007,\"a x, b\"\n8,c y\n":              "[[a x b] [c y]]",
		"id,keywords\n007,a;b\n8,\n":                        "[[a b] []]",
		"id,keywords\n007,\"['a', \"\"b's\"\"]\"\n8,[]":     "[[a b's] []]",
		"id,keywords\n007,\"[\"\"a\"\", 1]\"\n8,2020":       "[[a 1] [2020]]",
		`{"id":"007","keywords":"a|b"}` + "\n" + `{"id":8}`: "[[a b] []]",
	} {
		documents, err := Read("in", strings.NewReader(text), Options{Keywords: true})
		if err != nil {
			t.Fatal(err)
		}
		all, _ := documents.ReadAll()
		keywords, _ := all.Column(table.Keywords).StringLists()
		if ids, err := UniqueIDs(documents, all); err != nil || fmt.Sprint(keywords) != want || fmt.Sprint(ids) != "[007 8]" {
			t.Errorf("%q: got %q, %q, %v", text, ids, keywords, err)
		}
	}
}

func TestMeasurementsInStringsAreNotLeftAside(t *testing.T) {
	for cells, isRefused := range map[string]bool{"0.50 0.25 3 0.75": true, "1.10 1.10 1.2 1.2": false, "0.5 0.6 0.7 x": false} {
		b := table.NewBatch(table.NewNumbers("a", []float64{1, 2, 3, 4}), table.NewStrings("b", strings.Fields(cells)))
		layout, err := FindVectors(table.Table{Schema: b.Slice(0, 0)}, Options{})
		if err == nil {
			_, err = layout.Read(b)
		}
		if (err != nil) != isRefused {
			t.Errorf("%s: %v", cells, err)
		}
	}
}

func TestGzipCutInItsFirstLinesIsAnError(t *testing.T) {
	const cut = "\x1f\x8b\b\x00\x00\x00\x00\x00\x00\xff\x00\x20\x00\xdf\xffid,a,b\nx,1,2\n"
	if _, err := readVectors(cut); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v, want that it is cut short", err)
	}
}
