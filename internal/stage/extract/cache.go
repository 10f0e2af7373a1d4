package extract

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"time"

	"gossipdex/internal/batch"
	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// The columns of a cache, beside the id and the checksum.
const stampColumn, tagsColumn = "stamp", "tags_hash"

// saveInterval bounds the reading that an interrupted run has done in vain.
const saveInterval = 10 * time.Second

// reading is what came of reading a file.
type reading struct {
	stamp    string // the file's, if a cache may keep it
	tags     uint64 // the hash of its tags
	checksum string // of the file and the tags
}

// Cache remembers the readings of the files in a folder, as git's index does. It holds facts about
// files alone, so it stays right whatever becomes of a run's output. A nil Cache knows nothing.
type Cache struct {
	// Path is where it is saved.
	Path    string
	earlier map[string]reading // by id, which all goroutines read
	current map[string]reading // of the files found so far
	// unsavedSince is when the first change after the last save was recorded, or zero.
	unsavedSince time.Time
}

// Load reads what an earlier run has saved.
func (c *Cache) Load(t table.Table) error {
	if err := t.Require("a cache of files", table.ID, stampColumn, tagsColumn, Checksum); err != nil {
		return err
	}
	all, err := t.ReadAll()
	if err != nil {
		return err
	}
	ids, idErr := all.Column(table.ID).Strings()
	stamps, stampErr := all.Column(stampColumn).Strings()
	tags, tagsErr := table.Numbers[uint64](all.Column(tagsColumn))
	sums, sumErr := all.Column(Checksum).Strings()
	if err := cmp.Or(idErr, stampErr, tagsErr, sumErr); err != nil {
		return err
	}
	c.earlier = make(map[string]reading, len(ids))
	for row, id := range ids {
		c.earlier[id] = reading{stamps[row], tags[row], sums[row]}
	}
	return nil
}

// stampOf gives the stamp of an image's file, unless there is no cache or the image has none.
func (c *Cache) stampOf(image Image) (stamp files.Stamp, ok bool) {
	if c == nil || !image.IsInFolder {
		return stamp, false
	}
	stamp, err := files.StampOf(image.Path)
	return stamp, err == nil
}

// lookUp gives an image's earlier reading, if its file has kept its stamp.
func (c *Cache) lookUp(image Image) (r reading, isKnown bool) {
	stamp, ok := c.stampOf(image)
	if !ok {
		return reading{}, false
	}
	r, isKnown = c.earlier[image.ID]
	return r, isKnown && r.stamp == stamp.String()
}

// record notes the reading of an image, and saves now and then.
func (c *Cache) record(id string, r reading, log Logger) {
	if c == nil || r.stamp == "" {
		return
	}
	if c.current == nil {
		c.current = map[string]reading{}
	}
	c.current[id] = r
	switch {
	case r == c.earlier[id]:
	case c.unsavedSince.IsZero():
		c.unsavedSince = time.Now()
	case time.Since(c.unsavedSince) > saveInterval:
		both := map[string]reading{}
		maps.Copy(both, c.earlier)
		maps.Copy(both, c.current)
		c.save(both, log)
	}
}

// finish forgets the files that were not found, and saves if anything has changed.
func (c *Cache) finish(log Logger) {
	if c != nil && !maps.Equal(c.current, c.earlier) {
		c.save(c.current, log)
	}
}

// save only warns of a failure, which costs the next run time and no more.
func (c *Cache) save(byID map[string]reading, log Logger) {
	ids := slices.Sorted(maps.Keys(byID))
	rows := table.NewBatch(
		table.NewStrings(table.ID, ids),
		table.NewStrings(stampColumn, batch.Map(ids, func(id string) string { return byID[id].stamp })),
		table.NewNumbers(tagsColumn, batch.Map(ids, func(id string) uint64 { return byID[id].tags })),
		table.NewStrings(Checksum, batch.Map(ids, func(id string) string { return byID[id].checksum })),
	)
	err := files.Write(c.Path, func(out io.Writer) error {
		return table.Write(out, table.Arrow, table.Of(table.Meta{IDColumn: table.ID}, rows))
	})
	if err != nil {
		log.Warnf("%v", err)
	}
	c.unsavedSince = time.Time{}
}
