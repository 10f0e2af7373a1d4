package extract

import (
	"fmt"
	"slices"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// Summarise logs what was left out, with the skipped images that could not be read, and fails if that is everything.
func (f *Finder) Summarise(log Logger, skipped int) error {
	for _, path := range f.unsupported {
		kind := "its format"
		if slices.Contains(cameraRaw, files.Extension(path)) {
			kind = "camera raw"
		}
		log.Warnf("%s: left out, as %s cannot be read; convert it to JPEG or PNG", path, kind)
	}
	if f.ignored == 1 {
		log.Notef("passed over 1 file that is hidden, in a recycle bin or not an image")
	} else if f.ignored > 1 {
		log.Notef("passed over %d files that are hidden, in a recycle bin or not images", f.ignored)
	}
	if skipped > 0 {
		log.Warnf("skipped %d of %d images", skipped, f.found)
	}
	if skipped == f.found {
		return fmt.Errorf("%s: no images found that can be read", table.Abridge(f.Paths))
	}
	return nil
}

// summarise adds what the manifest and the tags have to say.
func (e *extraction) summarise() error {
	if !e.Manifest.IsEmpty() {
		e.Log.Notef("%d images are unchanged", e.Manifest.unchanged)
	}
	if err := e.finder.Summarise(e.Log, e.skipped); err != nil {
		return err
	}
	if e.Tags == nil || e.finder.sample != nil {
		return nil
	}
	unused := e.Tags.unused()
	if len(unused) == 0 {
		return nil
	}
	if len(unused) == len(e.Tags.byID) && !e.StaleTags {
		return fmt.Errorf("%s: none of its ids, such as %q, is an image's path below the folder given", e.Tags.name, unused[0])
	}
	e.Log.Warnf("%s: no image has the ids %s", e.Tags.name, table.Abridge(unused))
	return nil
}
