package extract

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gossipdex/pkg/picture"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
)

type messages []string

func (m *messages) Notef(format string, args ...any) { *m = append(*m, fmt.Sprintf(format, args...)) }
func (m *messages) Warnf(format string, args ...any) { m.Notef(format, args...) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func photo(name string) []byte { return must(os.ReadFile("../../../pkg/picture/testdata/" + name)) }

func folderOf(t *testing.T, contents map[string][]byte) string {
	tree := fstest.MapFS{}
	for name, data := range contents {
		tree[name] = &fstest.MapFile{Data: data}
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, tree); err != nil {
		t.Fatal(err)
	}
	return folder
}

func run(finder Finder, o Options) (table.Batch, string, error) {
	var log messages
	o.SIFT = sift.DefaultOptions()
	o.Log = &log
	all, err := must(Bags(&finder, o)).ReadAll()
	return all, strings.Join(log, "\n"), err
}

func idsOf(b table.Batch) string { return strings.Join(must(b.Column(table.ID).Strings()), " ") }

func TestEachImageGetsItsOwnDescriptors(t *testing.T) {
	contents := map[string][]byte{
		"b.jpg": photo("plain.jpg"), "a/no-extension": photo("palette.png"), "c.PNG": photo("blank.png"),
		".hidden.jpg": photo("plain.jpg"), "notes.txt": []byte("text"), "camera.nef": nil,
	}
	all, log, err := run(Finder{Paths: []string{folderOf(t, contents)}}, Options{MaxSide: 200})
	if err != nil || idsOf(all) != "a/no-extension b.jpg c.PNG" {
		t.Fatalf("got %v, %v", all, err)
	}
	vectors, offsets, err := all.Column(table.Bag).Bags()
	if err != nil || vectors.Rows() == 0 {
		t.Fatalf("got %d vectors, %v", vectors.Rows(), err)
	}
	for row, id := range strings.Fields(idsOf(all)) {
		want := must(sift.NewExtractor(sift.DefaultOptions())).Extract(must(picture.Decode(contents[id], 200)))
		if !slices.Equal(vectors.Slice(offsets[row], offsets[row+1]).Bytes, want.Descriptors.Bytes) {
			t.Errorf("%s has other descriptors", id)
		}
	}
	if !strings.Contains(log, "camera.nef: left out") || !strings.Contains(log, "passed over 2 files") {
		t.Errorf("logged %q", log)
	}
}

func TestADamagedImageFailsOrIsSkipped(t *testing.T) {
	finder := Finder{Paths: []string{folderOf(t, map[string][]byte{"bad.jpg": photo("cut.jpg"), "good.png": photo("tiny.png")})}}
	if _, _, err := run(finder, Options{}); err == nil || !strings.Contains(err.Error(), "bad.jpg") {
		t.Errorf("got %v", err)
	}
	all, log, err := run(finder, Options{SkipBad: true})
	if err != nil || idsOf(all) != "good.png" || !strings.Contains(log, "skipped 1 of 2") {
		t.Errorf("logged %q, %v", log, err)
	}
}

func TestTwoImagesMayNotShareAnID(t *testing.T) {
	folder := folderOf(t, map[string][]byte{"a/x.png": photo("tiny.png"), "b/x.png": photo("tiny.png")})
	finder := Finder{Paths: []string{filepath.Join(folder, "a"), filepath.Join(folder, "b")}}
	if _, _, err := finder.List(); err == nil || !strings.Contains(err.Error(), `the id "x.png"`) {
		t.Errorf("got %v", err)
	}
}

func TestTagsFindTheirImages(t *testing.T) {
	tiny := photo("tiny.png")
	folder := folderOf(t, map[string][]byte{"a/cafe\u0301.png": tiny, "b.png": tiny, "c.png": tiny})
	rows := table.NewBatch(
		table.NewStrings("path", []string{`.\a\café.png`, "home/b.png", "home/b.png", "lost.png"}),
		table.NewStringLists(table.Keywords, [][]string{{"x"}, {"y"}, {"z"}, {"w"}}),
	)
	all, log, err := run(Finder{Paths: []string{folder}, IDPrefix: "home/"}, Options{Tags: must(ReadTags(table.Of(table.Meta{}, rows)))})
	if err != nil {
		t.Fatal(err)
	}
	got := must(all.Column(table.Keywords).StringLists())
	if !reflect.DeepEqual(got, [][]string{{"x"}, {"y", "z"}, {}}) || !strings.Contains(log, "no image has the ids lost.png") {
		t.Errorf("got %q, and logged %q", got, log)
	}
}

func TestAManifestLeavesOnlyTheChanges(t *testing.T) {
	tiny := photo("tiny.png")
	before := folderOf(t, map[string][]byte{"edited.png": tiny, "gone.png": tiny, "same.png": tiny})
	after := folderOf(t, map[string][]byte{"edited.png": photo("blank.png"), "new.png": tiny, "same.png": tiny})
	first, _, err := run(Finder{Paths: []string{before}}, Options{Manifest: new(Manifest)})
	if err != nil {
		t.Fatal(err)
	}
	manifest := must(ReadManifest(table.Of(table.Meta{IDColumn: table.ID}, first)))
	changes, log, err := run(Finder{Paths: []string{after}}, Options{Manifest: manifest})
	if err != nil {
		t.Fatal(err)
	}
	deleted := must(changes.Column(table.Deleted).Bools())
	if idsOf(changes) != "edited.png new.png gone.png" || !slices.Equal(deleted, []bool{false, false, true}) || log != "1 images are unchanged" {
		t.Errorf("got %s, %v, and logged %q", idsOf(changes), deleted, log)
	}
}
