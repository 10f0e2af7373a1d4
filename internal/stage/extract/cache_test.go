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

// expect runs once more, checks the ids of the rows, and gives the log.
func (u *upkeep) expect(ids string) string {
	u.Helper()
	cache := &Cache{Path: u.cachePath}
	if saved, err := os.ReadFile(u.cachePath); err == nil {
		if err := cache.Load(must(table.ReadArrow("cache", bytes.NewReader(saved)))); err != nil {
			u.Fatal(err)
		}
	}
	o := Options{MaxSide: 32, SkipBad: true, Tags: u.tags, Manifest: must(ReadManifest(u.outputs...))}
	rows, log, err := run(Finder{Paths: []string{u.folder}, Cache: cache}, o)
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

// spoil zeroes a file but keeps its size and time, so that only a run that reads it can tell.
func (u *upkeep) spoil(name string) {
	info := must(os.Stat(filepath.Join(u.folder, name)))
	u.write(name, make([]byte, info.Size()), info.ModTime())
}

func TestOnlyFilesWithANewSizeOrTimeAreRead(t *testing.T) {
	picture, past := photo("plain.jpg"), time.Unix(1e9, 0)
	u := newUpkeep(t, map[string][]byte{"a.jpg": picture, "b.jpg": picture, "bare": picture})
	u.expect("a.jpg b.jpg bare")
	saved := must(os.Stat(u.cachePath))
	u.spoil("bare")
	u.expect("")
	if !os.SameFile(saved, must(os.Stat(u.cachePath))) {
		t.Error("the cache was written again")
	}

	u.write("a.jpg", picture, past) // only touched
	u.expect("")
	u.spoil("a.jpg")
	u.expect("")

	u.write("a.jpg", photo("palette.png"), past)
	u.expect("a.jpg")
	u.tags = &Tags{byID: map[string]*tagged{"b.jpg": {keywords: []string{"sea"}}}}
	u.expect("b.jpg")
}

func TestAFileThatCannotBeDecodedIsReadOnce(t *testing.T) {
	picture, past := photo("plain.jpg"), time.Unix(1e9, 0)
	u := newUpkeep(t, map[string][]byte{"a.jpg": picture})
	u.write("bad.jpg", make([]byte, len(picture)), past)
	u.expect("a.jpg")
	u.write("bad.jpg", picture, past)
	if log := u.expect(""); !strings.Contains(log, "bad.jpg: not a picture") {
		t.Errorf("it was skipped in silence: %q", log)
	}
	u.write("bad.jpg", picture, past.Add(time.Second))
	u.expect("bad.jpg")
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
