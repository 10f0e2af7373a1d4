package extract

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/internal/random"
	"gossipdex/pkg/picture"
)

var (
	readable   = strings.Fields(".jpg .jpeg .jpe .jfif .png .webp .tif .tiff .bmp .pnm .pbm .pgm .ppm")
	unreadable = strings.Fields(".heic .heif .hif .avif .jxl .jp2 .gif .psd .raw .dng .cr2 .cr3 .crw .nef .nrw .arw .orf .raf .rw2 .pef .srw .x3f .3fr .iiq")
)

// Image is a file to describe.
type Image struct {
	files.Member
	// ID is its path below the folder given or in its archive, or its name if it was given itself.
	ID string
}

// Finder finds the images in folders, in archives, and among files. Extensions decide, except that a
// file without one, or one that is named itself, counts if it starts like an image.
type Finder struct {
	Paths    []string
	Stdin    io.Reader
	IDPrefix string
	only     map[string]bool // the paths of a sample, or nil

	// Found counts the images that Images has yielded, and PassedOver the files that are none.
	Found, PassedOver int
	// Unreadable lists photos in formats that cannot be read, such as HEIC.
	Unreadable []string
}

// Images yields the images in order. Two with one id are an error.
func (f *Finder) Images() iter.Seq2[Image, error] {
	return func(yield func(Image, error) bool) {
		pathOf := map[string]string{}
		for _, path := range f.Paths {
			for m, err := range files.Members(path, f.Stdin) {
				if err == nil && (f.only != nil && !f.only[m.Path] || !f.admit(&m)) {
					continue
				}
				id := f.IDPrefix + m.Name
				if other, taken := pathOf[id]; taken && err == nil {
					err = fmt.Errorf("%s: it would have the id %q, as %s has; name a folder that holds both", m.Path, id, other)
				}
				if pathOf[id] = m.Path; !yield(Image{m, id}, err) || err != nil {
					return
				}
			}
		}
	}
}

func (f *Finder) admit(m *files.Member) bool {
	isOnlyInput := m.IsAlone && len(f.Paths) == 1
	switch extension := files.Extension(m.Name); {
	case m.IsHidden():
		f.PassedOver++
	case !isOnlyInput && slices.Contains(unreadable, extension):
		f.Unreadable = append(f.Unreadable, m.Path)
	case isOnlyInput || slices.Contains(readable, extension) || (m.IsAlone || extension == "") && startsLikeImage(m):
		f.Found++
		return true
	default:
		f.PassedOver++
	}
	return false
}

// startsLikeImage reads a file, and leaves m able to give it once more.
func startsLikeImage(m *files.Member) bool {
	const largest = 256 << 20 // spares reading the videos that photos/* names
	data, err := m.Read(largest)
	m.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return err == nil && picture.Sniff(data)
}

// Sample keeps the finder to count of the paths that Survey gave, drawn at random, and gives those.
func (f *Finder) Sample(paths []string, count int, seed uint64) (drawn []string) {
	f.only = map[string]bool{}
	for _, i := range random.New(seed, "sample", 0).Perm(len(paths))[:min(count, len(paths))] {
		f.only[paths[i]], drawn = true, append(drawn, paths[i])
	}
	return drawn
}

// Survey lists the paths of the images ahead of the work, which brings errors forward. It leaves
// out archives and pipes, which are read only once, and then reports that the list is not complete.
func (f *Finder) Survey() (paths []string, complete bool, err error) {
	ahead := Finder{IDPrefix: f.IDPrefix, Paths: slices.DeleteFunc(slices.Clone(f.Paths), func(path string) bool {
		info, err := os.Stat(path)
		isPlain := err != nil || info.IsDir() || info.Mode().IsRegular() && slices.Contains(readable, files.Extension(path))
		return path == files.Stdin || !isPlain
	})}
	for image, err := range ahead.Images() {
		if err != nil {
			return nil, false, err
		}
		paths = append(paths, image.Path)
	}
	return paths, len(ahead.Paths) == len(f.Paths), nil
}
