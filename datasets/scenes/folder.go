package scenes

import (
	"cmp"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/table"
)

// Limits that the names set.
const (
	MaxGroups = 9000
	MaxViews  = 100
)

// Options says how much to draw.
type Options struct {
	Groups, Views, Width int
	Seed                 uint64
}

// Write fills a new or empty folder with photos named as in Holidays, GGGGnn.jpg, and with their
// tags as documents in tags.jsonl.
func Write(folder string, o Options) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return files.WithPath(folder, err)
	}
	if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
		return files.WithPath(folder, cmp.Or(err, errors.New("the folder is not empty")))
	}
	names := make([]string, o.Groups*o.Views)
	tags := make([][]string, len(names))
	errs := make([]error, o.Groups)
	parallel.For(o.Groups, func(_, group int) {
		rng := random.New(o.Seed, "scene", group)
		scene := New(rng)
		for view := 0; view < o.Views && errs[group] == nil; view++ {
			i := group*o.Views + view
			names[i] = fmt.Sprintf("%04d%02d.jpg", 1000+group, view)
			tags[i] = scene.Tags
			errs[group] = files.Write(filepath.Join(folder, names[i]), func(out io.Writer) error {
				return jpeg.Encode(out, scene.View(o.Width, rng), &jpeg.Options{Quality: 85})
			})
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	documents := table.NewBatch(table.NewStrings(table.ID, names), table.NewStringLists(table.Keywords, tags))
	return files.Write(filepath.Join(folder, "tags.jsonl"), func(out io.Writer) error {
		return table.Write(out, table.JSONLines, table.Of(table.Meta{}, documents))
	})
}
