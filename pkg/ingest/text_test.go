package ingest

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/table"
)

func rewritten(text string, options Options, format table.Format) (string, error) {
	in, err := Read("in", strings.NewReader(text), options)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = table.Write(&out, format, in)
	return out.String(), err
}

// An odd number of bare quotes must not mislead the cutting of a long file into chunks.
func TestBareQuoteInLongFile(t *testing.T) {
	var rows strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&rows, "%d,\"one\r\ntwo\"\n", i)
	}
	got, err := rewritten("a,note\n0,5\" disk\n"+rows.String(), Options{}, table.CSV)
	if err != nil || got != "a,note\n0,\"5\"\" disk\"\n"+rows.String() {
		t.Errorf("got %.60q, %v", got, err)
	}
}

func TestMissingValueInOneColumn(t *testing.T) {
	const want = "x\n1\n\"\"\n3\n"
	if got, err := rewritten(want+"\n", Options{}, table.CSV); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

// FuzzText checks that errors name the file, that records are cut as encoding/csv cuts them, and that
// what is written can be read again.
func FuzzText(f *testing.F) {
	for _, text := range sameVectors {
		f.Add(text)
	}
	f.Add("id,tags,n\n\" a \",\"['a', 'b']\",+1\nb,c;d,'-1\n")
	f.Add("a,b,c\n0.50,\"[1,[2]]\",true\n1e3,[],\n")
	f.Add(`{"id":1,"keywords":["a",1],"m":{"a":0.50}}` + "\n" + `{"id":"b","keywords":"c|d","m":[1e3]}`)
	f.Fuzz(func(t *testing.T, text string) {
		compareRecords(t, text)
		if _, err := readVectors(text); err != nil && !strings.HasPrefix(err.Error(), "in: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
		if _, err := rewritten(text, Options{Keywords: true}, table.Arrow); err != nil && !strings.HasPrefix(err.Error(), "in: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
		once, err := rewritten(text, Options{}, table.JSONLines)
		if err != nil || !strings.Contains(once, ":") {
			return
		}
		if _, err := rewritten(once, Options{}, table.JSONLines); err != nil {
			t.Errorf("%q is not read back: %v", once, err)
		}
	})
}

func compareRecords(t *testing.T, text string) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	want, err := reader.ReadAll()
	if err != nil || strings.Contains(text, "\r") { // which the library drops within quotes
		return
	}
	var got [][]string
	for r, err := range (csvLayout{separator: ',', id: -1}).records(chunk{text, 1}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, slices.Clone(r.fields))
	}
	if !slices.EqualFunc(slices.DeleteFunc(got, isBlank), slices.DeleteFunc(want, isBlank), slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}
