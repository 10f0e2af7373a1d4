// Package ingest reads the files that users have as tables, and finds the ids and vectors in them.
// It tells formats apart by content, so that pipes and misnamed files work.
package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"gossipdex/pkg/files"
	"gossipdex/pkg/table"
)

// Header says whether the first row of a CSV file names its columns.
type Header string

// The choices for Header. The zero value is HeaderAuto.
const (
	HeaderAuto Header = "auto"
	HeaderYes  Header = "yes"
	HeaderNo   Header = "no"
)

// Options settle what a file leaves open. The zero value works them out, or fails if it cannot.
type Options struct {
	Header       Header
	IDColumn     string
	VectorColumn string
	// Columns are the coordinates of a table that has one column for each.
	Columns []string
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open reads the files as one table. No paths means standard input. Files stay open until the
// table is garbage-collected.
func Open(paths []string, stdin io.Reader, options Options) (table.Table, error) {
	if len(paths) == 0 {
		paths = []string{Stdin}
	}
	tables := make([]table.Table, len(paths))
	for i, path := range paths {
		name, in, err := OpenFile(path, stdin)
		if err != nil {
			return table.Table{}, err
		}
		if tables[i], err = Read(name, in, options); err != nil {
			return table.Table{}, err
		}
	}
	return table.Join(tables)
}

// OpenFile opens a path, and returns the name by which errors should call it.
func OpenFile(path string, stdin io.Reader) (name string, in io.Reader, err error) {
	if path == Stdin {
		return "standard input", stdin, nil
	}
	file, err := os.Open(path)
	return path, file, files.Blame(path, err)
}

// Read reads one Arrow, CSV or JSON Lines file, which may be compressed with gzip or zstd.
func Read(name string, in io.Reader, options Options) (table.Table, error) {
	t, err := read(name, in, options)
	if err != nil {
		return table.Table{}, err
	}
	t.Meta.IDColumn, err = findID(t, options)
	return t, err
}

func read(name string, in io.Reader, options Options) (table.Table, error) {
	source := newSource(in)
	head, err := source.head()
	if err != nil {
		return table.Table{}, files.Blame(name, err)
	}
	if table.IsArrow(head) {
		return table.ReadArrow(name, source.plain)
	}
	if err := source.keep(); err != nil {
		return table.Table{}, files.Blame(name, err)
	}
	return readText(name, source.again, options)
}

// source is a file's content, decompressed if need be.
type source struct {
	plain *bufio.Reader
	// stored is the file from its start, if it can be read more than once.
	stored io.ReaderAt
}

func newSource(in io.Reader) *source {
	s := &source{plain: bufio.NewReader(in)}
	if file, ok := in.(*os.File); ok {
		info, statErr := file.Stat()
		if start, err := file.Seek(0, io.SeekCurrent); err == nil && statErr == nil && info.Mode().IsRegular() {
			s.stored = io.NewSectionReader(file, start, math.MaxInt64-start)
		}
	}
	return s
}

// head starts decompression and returns the first bytes of the content.
func (s *source) head() (head []byte, err error) {
	if s.plain, err = decompressed(s.plain); err != nil {
		return nil, err
	}
	head, err = s.plain.Peek(8)
	if !errors.Is(err, io.EOF) {
		return head, err
	}
	if len(head) == 0 {
		return nil, errors.New("it is empty")
	}
	return head, nil
}

// keep copies what comes from a pipe to a scratch file, so that again can work.
func (s *source) keep() error {
	if s.stored != nil {
		return nil
	}
	file, err := files.Scratch()
	if err == nil {
		s.stored = file
		_, err = io.Copy(file, s.plain)
	}
	return cutShort(err)
}

// again returns the content from its start.
func (s *source) again() (io.Reader, error) {
	return decompressed(bufio.NewReader(io.NewSectionReader(s.stored, 0, math.MaxInt64)))
}

var gzipMagic, zstdMagic = []byte("\x1f\x8b"), []byte("\x28\xb5\x2f\xfd")

func isCompressed(head []byte) bool {
	return bytes.HasPrefix(head, gzipMagic) || bytes.HasPrefix(head, zstdMagic)
}

func decompressed(in *bufio.Reader) (*bufio.Reader, error) {
	magic, _ := in.Peek(4) // an error comes back at the next read
	switch {
	case bytes.HasPrefix(magic, gzipMagic):
		plain, err := gzip.NewReader(in)
		return bufio.NewReader(plain), cutShort(err)
	case bytes.Equal(magic, zstdMagic):
		plain, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		return bufio.NewReader(plain), err
	default:
		return in, nil
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return err
}
