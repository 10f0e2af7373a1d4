package peer

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"

	"gossipdex/internal/batch"
	"gossipdex/internal/files"
	"gossipdex/internal/thumbnail"
	"gossipdex/pkg/wire"
)

// album is the photos of which a sharing machine sends thumbnails. The zero value has none.
type album struct {
	// paths is by id. An asker's id is only looked up, so it can lead to no other file.
	paths map[string]string
	log   *slog.Logger
}

// newAlbum leaves out the ids that are no paths below the folder.
func newAlbum(folder string, ids []string, log *slog.Logger) album {
	a := album{make(map[string]string, len(ids)), log}
	isAnyThere := false
	for _, id := range ids {
		if filepath.IsLocal(id) {
			a.paths[id] = filepath.Join(folder, id)
			isAnyThere = isAnyThere || checkRegular(a.paths[id]) == nil
		}
	}
	if !isAnyThere && len(ids) > 0 {
		log.Warn("no id names a file in the folder of --thumbnails", "folder", folder, "first_id", ids[0])
	}
	return a
}

var errIrregular = errors.New("it is not a regular file")

func checkRegular(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return errIrregular
	}
	return err
}

// thumbnailsAtOnce keeps a request short, as a camera's photo takes a while to decode.
const thumbnailsAtOnce = 4

func thumbnailRequest(ids []string) []byte {
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Uint(askThumbnails)
		e.Strings(ids)
	}))
}

// answer gives a thumbnail for each id of a request, which is the zero value where there is none.
func (a album) answer(request []byte) ([]byte, error) {
	d := wire.NewDecoder(request)
	ids := d.Strings(thumbnailsAtOnce)
	if err := d.Finish(); err != nil {
		return nil, fmt.Errorf("%w: %w", errBadRequest, err)
	}
	thumbnails := batch.Map(ids, a.thumbnailOf)
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		for _, t := range thumbnails {
			e.Bytes(t.JPEG)
			e.Uint(uint64(t.Width))
			e.Uint(uint64(t.Height))
		}
	})), nil
}

func decodeThumbnail(d *wire.Decoder) thumbnail.Thumbnail {
	return thumbnail.Thumbnail{JPEG: d.Bytes(), Width: int32(d.Int(math.MaxInt32)), Height: int32(d.Int(math.MaxInt32))}
}

func (a album) thumbnailOf(id string) thumbnail.Thumbnail {
	path, isShared := a.paths[id]
	if !isShared {
		return thumbnail.Thumbnail{}
	}
	t, err := shrink(path)
	if err != nil {
		a.log.Warn("cannot make a thumbnail", "cause", files.WithPath(path, err))
	}
	return t
}

func shrink(path string) (thumbnail.Thumbnail, error) {
	if err := checkRegular(path); err != nil {
		return thumbnail.Thumbnail{}, err
	}
	photo, err := files.Member{Open: func() (io.ReadCloser, error) { return os.Open(path) }}.Read(thumbnail.MaxPhotoBytes)
	if err != nil {
		return thumbnail.Thumbnail{}, err
	}
	return thumbnail.Make(photo)
}
