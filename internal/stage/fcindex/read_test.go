package fcindex

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(scheme Scheme, documents int) *Draft {
	ids, words := make([]int64, documents), make([][]string, documents)
	for i := range ids {
		ids[i], words[i] = int64(i), []string{fmt.Sprint("Word", i%7), fmt.Sprint("other", i%1000)}
	}
	settings := DefaultSettings
	settings.Scheme, settings.Nodes = scheme, 10
	rows := table.NewBatch(table.NewNumbers(table.ID, ids), table.NewStringLists(table.Keywords, words))
	return must(Build(table.Of(table.Meta{IDColumn: table.ID}, rows), settings, func(int) {}))
}

func written(t table.Table) []byte {
	var file bytes.Buffer
	return must(&file, table.WriteSeekable(&file, t)).Bytes()
}

// meteredFile counts the bytes that are read from it, by one goroutine at a time.
type meteredFile struct {
	data []byte
	read int
}

func (f *meteredFile) ReadAt(b []byte, offset int64) (int, error) {
	f.read += len(b)
	return bytes.NewReader(f.data).ReadAt(b, offset)
}

// open does as the commands do.
func open(file io.ReaderAt, size int) (*Index, error) {
	whole := io.NewSectionReader(file, 0, int64(size))
	if seekable, ok := table.OpenSeekable("index.arrow", whole); ok {
		return Open(seekable)
	}
	t, err := table.ReadArrow("index.arrow", whole)
	if err != nil {
		return nil, err
	}
	seekable, err := t.ReadSeekable()
	if err != nil {
		return nil, err
	}
	return Open(seekable)
}

// find gives the documents that have a word, as JSON Lines.
func find(file io.ReaderAt, size int, word string) (string, error) {
	x, err := open(file, size)
	if err != nil {
		return "", err
	}
	answer, _, err := x.Network.Search(x, freecore.Query{Criteria: freecore.Criteria{Keywords: keywords.Set{word}}}, 1, 0)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, match := range answer.Matches {
		rows, err := x.Documents([]freecore.Stamp{match.Stamp})
		if err == nil {
			err = table.Write(&lines, table.JSONLines, table.Of(table.Meta{}, rows))
		}
		if err != nil {
			return "", err
		}
	}
	return lines.String(), nil
}

func TestEveryListComesBackFromItsBlock(t *testing.T) {
	for _, scheme := range []Scheme{Fast, Paper} {
		draft := build(scheme, 8000)
		file := written(must(draft.Table()))
		x := must(open(bytes.NewReader(file), len(file)))
		if len(x.lists) < 3 {
			t.Fatalf("only %d blocks", len(x.lists))
		}
		for _, want := range draft.store.Snapshot() {
			if got, err := x.Read(want.ListID); err != nil || !reflect.DeepEqual(got, want.Records) {
				t.Fatalf("%s: list %+v differs: %v", scheme, want.ListID, err)
			}
		}
	}
}

func TestAQueryReadsLittleOfTheFile(t *testing.T) {
	file := &meteredFile{data: written(must(build(Fast, 10_000).Table()))}
	if found, err := find(file, len(file.data), "absent"); found != "" || err != nil || file.read > len(file.data)/5 {
		t.Errorf("found %q and %v in %d bytes of %d", found, err, file.read, len(file.data))
	}
}

func TestDamageGivesAnErrorOrTheRightAnswer(t *testing.T) {
	intact := written(must(build(Fast, 5).Table()))
	const want = `{"id":3,"keywords":["Word3","other3"]}` + "\n"
	step, refused := 1, 0
	if testing.Short() {
		step = 23
	}
	for i := 0; i < len(intact); i += step {
		flipped := bytes.Clone(intact)
		flipped[i] ^= 1 << (i % 7)
		for _, file := range [][]byte{flipped, intact[:i]} {
			switch found, err := find(bytes.NewReader(file), len(file), "word3"); {
			case err != nil && strings.HasPrefix(err.Error(), "index.arrow: "):
				refused++
			case err != nil || found != want:
				t.Fatalf("byte %d: found %q, %v", i, found, err)
			}
		}
	}
	if refused*step <= len(intact) {
		t.Errorf("only %d were refused", refused)
	}
}

func TestAnAlteredIndexIsRefused(t *testing.T) {
	built := must(build(Fast, 100).Table())
	rows := must(built.ReadAll())
	check := func(meta table.Meta, rows table.Batch, want string) {
		t.Helper()
		file := written(table.Of(meta, rows))
		_, err := find(bytes.NewReader(file), len(file), "word3")
		if err == nil || !strings.HasPrefix(err.Error(), "index.arrow: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, altered := range map[string]table.Batch{
		"it has no rows":              rows.Take(nil),
		"it has 2 rows, of 3":         rows.Slice(0, 2),
		"not what the directory says": rows.Take([]int{0, 2, 1}),
		`"lists" is missing`:          rows.Without(listsColumn),
		"not structs":                 rows.With(rows.Column(stampsColumn).Named(documentsColumn)),
	} {
		check(built.Meta, altered, want)
	}
	for want, change := range map[string][2]string{
		"index version is 5": {`"version":3`, `"version":5`},
		`no scheme "new"`:    {`"fast"`, `"new"`},
		"a chunk has":        {`"chunk_bits":8`, `"chunk_bits":0`},
		"its settings":       {`"nodes":10`, `"nodes":"3"`},
	} {
		meta := built.Meta
		meta.Details = bytes.Replace(meta.Details, []byte(change[0]), []byte(change[1]), 1)
		check(meta, rows, want)
	}
}
