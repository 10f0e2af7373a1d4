package peer

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"gossipdex/pkg/wire"
)

func TestAnAlbumShowsOnlyItsOwnIDsBelowItsFolder(t *testing.T) {
	var photo bytes.Buffer
	if err := png.Encode(&photo, image.NewGray(image.Rect(0, 0, 300, 200))); err != nil {
		t.Fatal(err)
	}
	above := t.TempDir()
	folder := filepath.Join(above, "photos")
	for _, name := range []string{"photos/2024/shared.png", "photos/unlisted.png", "outside.png"} {
		path := filepath.Join(above, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, photo.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	absolute := filepath.Join(above, "outside.png")
	a := newAlbum(folder, []string{"2024/shared.png", "2024", "../outside.png", absolute}, slog.New(slog.DiscardHandler))
	for id, width := range map[string]int32{"2024/shared.png": 300, "2024": 0, "unlisted.png": 0, "../outside.png": 0, absolute: 0} {
		reply, err := a.answer(thumbnailRequest([]string{id})[1:])
		if got := decodeThumbnail(wire.NewDecoder(reply)); err != nil || got.Width != width || (len(got.JPEG) > 0) != (width > 0) {
			t.Errorf("%s: got %d bytes of width %d, %v", id, len(got.JPEG), got.Width, err)
		}
	}
}
