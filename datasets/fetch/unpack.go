package fetch

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"gossipdex/internal/files"
)

// diskError is a failure to write, which says nothing against the archive.
type diskError struct{ error }

// unpack puts the part's files into folder under their base names, which Keep has vetted, and checks them.
func (p Part) unpack(archives []string, folder string) (string, error) {
	if err := cmp.Or(os.RemoveAll(folder), os.Mkdir(folder, 0o777)); err != nil {
		return "", diskError{err}
	}
	keep := p.pattern()
	room := cmp.Or(p.Bytes, maxPartBytes)
	found := false
	for _, archive := range archives {
		for m, err := range files.Members(archive, nil) {
			switch name := path.Base(m.Name); {
			case err != nil:
				return "", err
			case !filepath.IsLocal(m.Name):
				return "", fmt.Errorf("the path %q would leave the target folder", m.Name)
			case !m.IsHidden() && keep.MatchString(name):
				n, err := save(m, filepath.Join(folder, name), room)
				if err != nil {
					return "", err
				}
				room -= n
				found = true
			}
		}
	}
	if !found {
		return "", errAbsent
	}
	return p.check(folder)
}

func save(m files.Member, path string, room int64) (n int64, err error) {
	in, err := m.Open()
	if err != nil {
		return 0, files.WithPath(m.Name, err)
	}
	defer in.Close()
	var readErr error
	err = files.Write(path, func(out io.Writer) (err error) {
		n, err = io.Copy(out, io.LimitReader(watchedReader{in, func(_ int, err error) { readErr = err }}, room+1))
		return err
	})
	switch {
	case readErr != nil && !errors.Is(readErr, io.EOF):
		return n, files.WithPath(m.Name, files.CutShort(readErr))
	case err != nil:
		return n, diskError{err}
	case n > room:
		return n, fmt.Errorf("%s: it is larger than the published set", m.Name)
	}
	return n, nil
}

// watchedReader tells of the outcome of each read.
type watchedReader struct {
	io.Reader
	tell func(n int, err error)
}

func (r watchedReader) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	r.tell(n, err)
	return n, err
}

func (p Part) pattern() *regexp.Regexp { return regexp.MustCompile("^" + p.Keep + "$") }

// check returns what a command should be given to read the part: its folder, or its one file.
func (p Part) check(folder string) (path string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", files.WithPath(folder, err)
	}
	keep := p.pattern()
	count, size := 0, int64(0)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && keep.MatchString(entry.Name()) {
			count++
			size += info.Size()
			path = filepath.Join(folder, entry.Name())
		}
	}
	switch {
	case count != p.Files:
		return "", fmt.Errorf("it holds %d of the %d files of %s", count, p.Files, p.Folder)
	case p.Bytes != 0 && size != p.Bytes:
		return "", fmt.Errorf("it holds %d bytes of %s, not the published %d", size, p.Folder, p.Bytes)
	case p.SHA256 != "":
		return path, checkSum(path, p.SHA256)
	}
	return folder, nil
}

func checkSum(path, want string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", sum.Sum(nil)); got != want {
		return fmt.Errorf("the SHA-256 of %s is %s, not the published %s", filepath.Base(path), got, want)
	}
	return nil
}
