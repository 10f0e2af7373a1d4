package extract

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gossipdex/pkg/files"
)

// Image is a file to describe.
type Image struct {
	Path string
	// ID is its path below the folder given, with forward slashes, or its name if it was given itself.
	ID string
}

// Listing is what some paths hold.
type Listing struct {
	Images []Image
	// Unreadable lists photos in formats that cannot be read, such as HEIC.
	Unreadable []string
	// PassedOver counts the other files.
	PassedOver int
}

var (
	readable   = strings.Fields(".jpg .jpeg .jpe .jfif .png .webp .tif .tiff .bmp .pnm .pbm .pgm .ppm")
	unreadable = strings.Fields(".heic .heif .avif .jxl .jp2 .gif .psd .dng .cr2 .cr3 .nef .arw .orf .raf .rw2 .pef .srw")
)

// Find lists the images among files and in folders, at any depth and in order of name. A file that
// is named itself counts as an image whatever its extension. Two images with one id are an error.
func Find(paths []string, idPrefix string) (*Listing, error) {
	l := &Listing{}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, files.Blame(path, err)
		case !info.IsDir():
			l.Images = append(l.Images, Image{path, idPrefix + filepath.Base(path)})
		default:
			if err := l.walk(path, idPrefix, []fs.FileInfo{info}); err != nil {
				return nil, err
			}
		}
	}
	pathOf := make(map[string]string, len(l.Images))
	for i, image := range l.Images {
		id := validID(image.ID)
		if other, taken := pathOf[id]; taken {
			return nil, fmt.Errorf("%s: it would have the id %q, as %s has; name a folder that holds both", image.Path, id, other)
		}
		l.Images[i].ID, pathOf[id] = id, image.Path
	}
	return l, nil
}

// validID spells the bytes of a name that is not UTF-8 as escapes, since Arrow's text must be.
func validID(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

// walk follows links, except those that lead back to one of the folders above.
func (l *Listing) walk(folder, idPrefix string, above []fs.FileInfo) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return files.Blame(folder, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		path, extension := filepath.Join(folder, name), strings.ToLower(filepath.Ext(name))
		info, err := os.Stat(path)
		switch {
		case strings.HasPrefix(name, ".") || name == "@eaDir" || name == "__MACOSX": // sidecars and thumbnails
			l.PassedOver++
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return files.Blame(path, err)
		case err == nil && info.IsDir():
			if slices.ContainsFunc(above, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
				continue
			}
			if err := l.walk(path, idPrefix+name+"/", append(above, info)); err != nil {
				return err
			}
		case slices.Contains(readable, extension) && (err != nil || info.Mode().IsRegular()): // a broken link fails when read
			l.Images = append(l.Images, Image{path, idPrefix + name})
		case slices.Contains(unreadable, extension):
			l.Unreadable = append(l.Unreadable, path)
		default:
			l.PassedOver++
		}
	}
	return nil
}
