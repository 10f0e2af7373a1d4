package extract

import (
	"fmt"
	"slices"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// summarise logs what was left out, and fails if that is everything.
func (e *extraction) summarise() error {
	f := e.finder
	for _, path := range f.unsupported {
		kind := "its format"
		if slices.Contains(cameraRaw, files.Extension(path)) {
			kind = "camera raw"
		}
		e.Log.Warnf("%s: left out, as %s cannot be read; convert it to JPEG or PNG", path, kind)
	}
	if f.ignored > 0 {
		e.Log.Notef("passed over %d files that are hidden, in a recycle bin or not images", f.ignored)
	}
	if !e.Manifest.IsEmpty() {
		e.Log.Notef("%d images are unchanged", e.Manifest.unchanged)
	}
	if e.skipped > 0 {
		e.Log.Warnf("skipped %d of %d images", e.skipped, f.found)
	}
	if e.skipped == f.found {
		return fmt.Errorf("%s: no images found that can be read", table.Abridge(f.Paths))
	}
	if e.Tags == nil || f.sample != nil {
		return nil
	}
	unused := e.Tags.unused()
	if len(unused) == 0 {
		return nil
	}
	if len(unused) == len(e.Tags.byID) {
		return fmt.Errorf("%s: none of its ids, such as %q, is an image's path below the folder given", e.Tags.name, unused[0])
	}
	e.Log.Warnf("%s: no image has the ids %s", e.Tags.name, table.Abridge(unused))
	return nil
}
