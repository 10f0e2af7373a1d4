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
	readable   = strings.Fields(".jpg .jpeg .jpe .jfif .png .heic .heif .hif .avif .webp .gif .tif .tiff .bmp .pnm .pbm .pgm .ppm")
	cameraRaw  = strings.Fields(".raw .dng .cr2 .cr3 .crw .nef .nrw .arw .sr2 .orf .raf .rw2 .pef .srw .x3f .3fr .iiq")
	unreadable = strings.Fields(".jxl .jp2 .psd")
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
	// Cache, if not nil, spares reading the files that it knows.
	Cache  *Cache
	sample map[string]bool // the only paths to take, or nil

	// found counts the images that were yielded, and ignored the files that are none.
	found, ignored int
	// unsupported lists photos in formats that cannot be read, such as camera raw.
	unsupported []string
}

// Images yields the images in order. Two with one id are an error.
func (f *Finder) Images() iter.Seq2[Image, error] {
	return func(yield func(Image, error) bool) {
		pathOf := map[string]string{}
		for _, path := range f.Paths {
			for m, err := range files.Members(path, f.Stdin) {
				if err != nil {
					yield(Image{}, err)
					return
				}
				if f.sample != nil && !f.sample[m.Path] || !f.accept(&m) {
					continue
				}
				id := f.IDPrefix + m.Name
				if other, taken := pathOf[id]; taken {
					yield(Image{}, fmt.Errorf("%s: it would have the id %q, as %s has; name a folder that holds both", m.Path, id, other))
					return
				}
				pathOf[id] = m.Path
				if !yield(Image{m, id}, nil) {
					return
				}
			}
		}
	}
}

// accept reports whether a file is an image to describe, and counts it either way.
func (f *Finder) accept(m *files.Member) bool {
	isOnlyInput := m.IsAlone && len(f.Paths) == 1
	switch extension := files.Extension(m.Name); {
	case m.IsHidden():
		f.ignored++
	case isOnlyInput && slices.Contains(cameraRaw, extension):
		f.found++
		m.Open = func() (io.ReadCloser, error) { return nil, picture.ErrCameraRaw } // or its preview might pass for it
		return true
	case slices.Contains(cameraRaw, extension) || !isOnlyInput && slices.Contains(unreadable, extension):
		f.unsupported = append(f.unsupported, m.Path)
	case isOnlyInput || slices.Contains(readable, extension) || (m.IsAlone || extension == "") && f.startsLikeImage(m):
		f.found++
		return true
	default:
		f.ignored++
	}
	return false
}

// startsLikeImage looks into a file, and leaves m able to give it once more.
func (f *Finder) startsLikeImage(m *files.Member) bool {
	if _, isKnown := f.Cache.lookUp(Image{*m, f.IDPrefix + m.Name}); isKnown {
		return true
	}
	if m.IsInFolder {
		return picture.Sniff(headOf(*m))
	}
	const largest = 256 << 20 // spares reading the videos that photos/* names
	data, err := m.Read(largest)
	m.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return err == nil && picture.Sniff(data)
}

// headOf gives the first bytes of a file, or as many as can be read.
func headOf(m files.Member) (head []byte) {
	_ = m.Use(func(in *files.Input) (err error) {
		head, err = io.ReadAll(io.LimitReader(in, 512))
		return err
	})
	return head
}

// Sample keeps the finder to count of the paths that List gave, drawn at random, and gives those.
func (f *Finder) Sample(paths []string, count int, seed uint64) (drawn []string) {
	f.sample = map[string]bool{}
	order := random.New(seed, "sample", 0).Perm(len(paths))
	for _, i := range order[:min(count, len(paths))] {
		f.sample[paths[i]] = true
		drawn = append(drawn, paths[i])
	}
	return drawn
}

// List gives the paths of the images ahead of the work, which brings errors forward. It leaves
// out archives and pipes, which are read only once, and then reports that the list is not complete.
func (f *Finder) List() (paths []string, complete bool, err error) {
	isReadOnce := func(path string) bool {
		info, err := os.Stat(path)
		isPlain := err != nil || info.IsDir() || info.Mode().IsRegular() && slices.Contains(readable, files.Extension(path))
		return path == files.Stdin || !isPlain
	}
	ahead := Finder{IDPrefix: f.IDPrefix, Cache: f.Cache, Paths: slices.DeleteFunc(slices.Clone(f.Paths), isReadOnce)}
	for image, err := range ahead.Images() {
		if err != nil {
			return nil, false, err
		}
		paths = append(paths, image.Path)
	}
	return paths, len(ahead.Paths) == len(f.Paths), nil
}
