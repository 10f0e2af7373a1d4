package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Member is a file in a folder or an archive, or one that stands alone.
type Member struct {
	// Name is its path below the folder or in the archive, with forward slashes, as UTF-8.
	Name string
	// Path is where a message says that it is.
	Path string
	// IsAlone says that the file was named itself.
	IsAlone bool
	// Open gives the content. In a tar archive it works only until the next member is yielded, unless Kept.
	Open func() (io.ReadCloser, error)
	// IsInFolder says that it is a regular file that was found in a folder, and lies at Path.
	IsInFolder bool
	// size is what the content is said to take, or 0.
	size int64
	// keep is set where Open works only once.
	keep func() (*io.SectionReader, error)
}

// Kept returns a member of a folder or an archive that can be opened at any time, and more than
// once. It must be called before the member is read and before the next is yielded.
func (m Member) Kept() (Member, error) {
	if m.keep == nil {
		return m, nil
	}
	content, err := m.keep()
	m.keep = nil
	m.Open = func() (io.ReadCloser, error) { return section{io.NewSectionReader(content, 0, content.Size())}, nil }
	return m, WithPath(m.Path, err)
}

// section is a part of a file that others go on using.
type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

// Use calls f on the content, and then closes all that was opened for it.
func (m Member) Use(f func(*Input) error) error {
	stored, err := m.Open()
	if err != nil {
		return WithPath(m.Path, err)
	}
	defer stored.Close()
	in, err := NewInput(stored)
	if err != nil {
		return WithPath(m.Path, err)
	}
	defer func() { _ = in.scratch.Close() }() // there may be none
	return f(in)
}

// IsHidden reports whether the member is, or lies in, something that a system put there: a dot
// file, a sidecar, a thumbnail or a recycle bin. Only what is below the folder that was named counts.
func (m Member) IsHidden() bool {
	return !m.IsAlone && slices.ContainsFunc(strings.Split(m.Name, "/"), isHidden)
}

// systemFolders hold thumbnails, sidecars, deleted files and old versions. Often only an administrator may read them.
var systemFolders = []string{
	"@eadir", "__macosx", "lost+found", "$recycle.bin", "recycler", "system volume information", "#recycle", "#snapshot",
	"@recycle", "@recently-snapshot", "network trash folder",
}

func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") && name != ".." || slices.Contains(systemFolders, strings.ToLower(name))
}

// Read returns the content, decompressed, unless it passes limit bytes.
func (m Member) Read(limit int64) ([]byte, error) {
	tooLarge := fmt.Errorf("it passes the limit of %d MiB", limit>>20)
	if m.size > limit {
		return nil, tooLarge
	}
	stored, err := m.Open()
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	in, err := NewInput(stored)
	if err != nil {
		return nil, err
	}
	expected := max(0, min(m.size, 16<<20))
	data := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	n, err := data.ReadFrom(io.LimitReader(in, limit+1))
	if err != nil {
		return nil, CutShort(err)
	}
	if n > limit {
		return nil, tooLarge
	}
	return data.Bytes(), nil
}

// Members yields the files in a folder, at any depth and in order of name, or those in a tar or
// zip archive, or else the file itself.
func Members(path string, stdin io.Reader) iter.Seq2[Member, error] {
	return listing(func(yield func(Member) bool) error {
		info, err := os.Stat(path)
		if path != Stdin && err == nil && info.IsDir() {
			return walk(path, "", []fs.FileInfo{info}, yield)
		}
		name, stored, err := Open(path, stdin)
		if err != nil {
			return err
		}
		if path != Stdin {
			defer stored.(io.Closer).Close()
		}
		in, err := NewInput(stored)
		if err != nil {
			return WithPath(name, err)
		}
		if in.IsArchive() {
			return in.unpack(name, yield)
		}
		yield(in.Member(name))
		return nil
	})
}

// Member returns the input as a file that stands alone.
func (in *Input) Member(name string) Member {
	_, size := in.Progress()
	return Member{Name: validName(filepath.Base(name)), Path: name, IsAlone: true, Open: openerOf(in), size: size}
}

// errStopped unwinds a listing whose consumer has had enough.
var errStopped = errors.New("stopped")

func listing(list func(yield func(Member) bool) error) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		if err := list(func(m Member) bool { return yield(m, nil) }); err != nil && !errors.Is(err, errStopped) {
			yield(Member{}, err)
		}
	}
}

// validName writes the bytes of a name that is not UTF-8 as escapes, since Arrow's text must be.
func validName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

// walk follows links, except those that lead back to one of the folders above. A hidden folder
// counts as one member, and is not opened. Any other that cannot be read is an error, or its files would seem deleted.
func walk(folder, prefix string, above []fs.FileInfo, yield func(Member) bool) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return WithPath(folder, err)
	}
	for _, entry := range entries {
		m := Member{Name: validName(prefix + entry.Name()), Path: filepath.Join(folder, entry.Name())}
		m.Open = func() (io.ReadCloser, error) { return os.Open(m.Path) }
		info, err := os.Stat(m.Path)
		switch {
		case isHidden(entry.Name()) || errors.Is(err, fs.ErrNotExist): // a broken link fails when read
		case err != nil:
			return WithPath(m.Path, err)
		case info.Mode().IsRegular():
			m.size, m.IsInFolder = info.Size(), true
		case !info.IsDir():
			m.Open = failingOpen("it is not a regular file")
		case slices.ContainsFunc(above, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
			continue
		default:
			if err := walk(m.Path, prefix+entry.Name()+"/", append(above, info), yield); err != nil {
				return err
			}
			continue
		}
		if !yield(m) {
			return errStopped
		}
	}
	return nil
}

func failingOpen(cause string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return nil, errors.New(cause) }
}

func openerOf(content io.Reader) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
}
