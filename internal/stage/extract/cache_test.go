package extract

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
)

// upkeep runs extract again and again on one folder, as index.sh does.
type upkeep struct {
	*testing.T
	folder, cachePath string
	tags              *Tags
	outputs           []table.Table
}

func newUpkeep(t *testing.T, contents map[string][]byte) *upkeep {
	return &upkeep{T: t, folder: folderOf(t, contents), cachePath: filepath.Join(t.TempDir(), "cache.arrow")}
}

// finder has the cache of the last run.
func (u *upkeep) finder() *Finder {
	cache := &Cache{Path: u.cachePath}
	if saved, err := os.ReadFile(u.cachePath); err == nil {
		if err := cache.Load(must(table.ReadArrow("cache", bytes.NewReader(saved)))); err != nil {
			u.Fatal(err)
		}
	}
	return &Finder{Paths: []string{u.folder}, Cache: cache}
}

// expect runs once more, checks the ids of the rows, and gives the log.
func (u *upkeep) expect(ids string) string {
	u.Helper()
	o := Options{MaxSide: 32, SkipBad: true, Tags: u.tags, Manifest: must(ReadManifest(u.outputs...))}
	rows, log, err := run(*u.finder(), o)
	if err != nil || idsOf(rows) != ids {
		u.Fatalf("got %q and %v, want %q", idsOf(rows), err, ids)
	}
	u.outputs = append(u.outputs, table.Of(table.Meta{IDColumn: table.ID}, rows))
	return log
}

func (u *upkeep) write(name string, data []byte, modified time.Time) {
	path := filepath.Join(u.folder, name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		u.Fatal(err)
	}
	if err := os.Chtimes(path, modified, modified); err != nil {
		u.Fatal(err)
	}
}

func TestUnchangedFilesAreNotRead(t *testing.T) {
	picture, past := photo("plain.jpg"), time.Unix(1e9, 0)
	u := newUpkeep(t, map[string][]byte{"a.jpg": picture, "b.jpg": picture, "bare": picture})
	u.expect("a.jpg b.jpg bare")
	saved := must(os.Stat(u.cachePath))
	u.expect("")
	if !os.SameFile(saved, must(os.Stat(u.cachePath))) {
		t.Error("the cache was written again")
	}
	u.write("a.jpg", picture, past) // only touched
	u.expect("")

	e := extraction{Options: Options{Manifest: must(ReadManifest(u.outputs...))}, finder: u.finder()}
	for j, err := range e.load(e.finder.Images()) {
		if err != nil || j.data != nil {
			t.Errorf("%s was read, with the error %v", j.ID, err)
		}
	}
	u.tags = &Tags{byID: map[string]*tagged{"b.jpg": {keywords: []string{"sea"}}}}
	u.expect("b.jpg")
}

func TestChangesThatKeepSizeAndTimeAreSeen(t *testing.T) {
	ending := func(last byte) []byte { return append(photo("plain.jpg"), last) }
	past := time.Unix(1e9, 0)
	u := newUpkeep(t, map[string][]byte{"x/a.jpg": nil, "y/a.jpg": nil})
	u.write("x/a.jpg", ending(1), past)
	u.write("y/a.jpg", ending(2), past)
	u.expect("x/a.jpg y/a.jpg")
	u.write("x/a.jpg", ending(3), past)
	u.expect("x/a.jpg")
	for _, move := range [][2]string{{"x", "z"}, {"y", "x"}, {"z", "y"}} {
		must(0, os.Rename(filepath.Join(u.folder, move[0]), filepath.Join(u.folder, move[1])))
	}
	u.expect("x/a.jpg y/a.jpg")
}

func TestAFileThatCannotBeDecodedIsTriedAgain(t *testing.T) {
	u := newUpkeep(t, map[string][]byte{"a.jpg": photo("plain.jpg"), "bad.jpg": []byte("text")})
	u.expect("a.jpg")
	if _, isKnown := u.finder().Cache.earlier["bad.jpg"]; isKnown {
		t.Error("the cache keeps a verdict that a better decoder might not share")
	}
	if log := u.expect(""); !strings.Contains(log, "bad.jpg: not a picture") {
		t.Errorf("it was skipped in silence: %q", log)
	}
}

func TestTheCacheDoesNotStandInForLostOutput(t *testing.T) {
	u := newUpkeep(t, map[string][]byte{"a.jpg": photo("plain.jpg")})
	u.expect("a.jpg")
	u.outputs = nil
	u.expect("a.jpg")
}

func TestAnEditRightAfterARunIsSeen(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the clock")
	}
	picture := photo("plain.jpg")
	coarseNow := func() time.Time { return time.Now().Truncate(2 * time.Second) } // as on FAT
	u := newUpkeep(t, map[string][]byte{"a.jpg": picture})
	u.write("b.jpg", picture, coarseNow())
	u.expect("a.jpg b.jpg")
	u.write("b.jpg", make([]byte, len(picture)), coarseNow())
	u.expect("b.jpg")
}

func TestAFolderWithoutImagesDeletesNothing(t *testing.T) {
	u := newUpkeep(t, map[string][]byte{"a.jpg": photo("plain.jpg")})
	u.expect("a.jpg")
	o := Options{SIFT: sift.DefaultOptions(), Log: new(messages), Manifest: must(ReadManifest(u.outputs...))}
	for rows, err := range must(Bags(&Finder{Paths: []string{t.TempDir()}}, o)).Batches {
		if err == nil {
			t.Errorf("got the rows %q", idsOf(rows))
		}
	}
}
