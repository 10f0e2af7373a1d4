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
const stampColumn, tagsColumn, faultColumn = "stamp", "tags_hash", "fault"

// saveInterval bounds the reading that an interrupted run has done in vain.
const saveInterval = 10 * time.Second

// reading is what came of reading a file.
type reading struct {
	stamp    string // the file's size and time
	tags     uint64 // their hash
	checksum string // of the file and the tags; "" if it could not be read
	fault    string // why it could not be decoded, if so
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
	if err := t.Require("a cache of files", table.ID, stampColumn, tagsColumn, Checksum, faultColumn); err != nil {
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
	faults, faultErr := all.Column(faultColumn).Strings()
	if err := cmp.Or(idErr, stampErr, tagsErr, sumErr, faultErr); err != nil {
		return err
	}
	c.earlier = make(map[string]reading, len(ids))
	for row, id := range ids {
		c.earlier[id] = reading{stamps[row], tags[row], sums[row], faults[row]}
	}
	return nil
}

// lookUp gives an image's earlier reading, if its file has kept its size and time.
func (c *Cache) lookUp(image Image) (r reading, isKnown bool) {
	if c == nil {
		return reading{}, false
	}
	r, isKnown = c.earlier[image.ID]
	return r, isKnown && r.stamp == image.Stamp()
}

// record notes a reading, and saves now and then. A file that could not be read is tried again in
// the next run, as the cause may pass.
func (c *Cache) record(id string, r reading, log Logger) {
	if c == nil || r.stamp == "" || r.checksum == "" {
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
		table.NewStrings(faultColumn, batch.Map(ids, func(id string) string { return byID[id].fault })),
	)
	err := files.Write(c.Path, func(out io.Writer) error {
		return table.Write(out, table.Arrow, table.Of(table.Meta{IDColumn: table.ID}, rows))
	})
	if err != nil {
		log.Warnf("%v", err)
	}
	c.unsavedSince = time.Time{}
}
