package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open opens a path, and returns the name by which errors should call it.
func Open(path string, stdin io.Reader) (name string, in io.Reader, err error) {
	if path == Stdin {
		return "standard input", stdin, nil
	}
	file, err := os.Open(path)
	return path, file, WithPath(path, err)
}

// Input reads the content of a file or a pipe, which may be compressed with gzip or zstd.
type Input struct {
	*bufio.Reader
	// stored is the input from its start, once it can be read more than once.
	stored       *countingFile
	isCompressed bool
	// scratch holds what had to be copied, if anything.
	scratch *os.File
}

// countingFile is a file that remembers how much of it has been read.
type countingFile struct {
	*io.SectionReader
	read atomic.Int64
}

func (g *countingFile) ReadAt(b []byte, offset int64) (int, error) {
	n, err := g.SectionReader.ReadAt(b, offset)
	g.read.Add(int64(n))
	return n, err
}

func (g *countingFile) fromStart() *io.SectionReader { return io.NewSectionReader(g, 0, g.Size()) }

// NewInput starts to read in.
func NewInput(in io.Reader) (_ *Input, err error) {
	input := &Input{}
	if file, ok := in.(*os.File); ok {
		info, statErr := file.Stat()
		start, seekErr := file.Seek(0, io.SeekCurrent)
		if seekErr == nil && statErr == nil && info.Mode().IsRegular() {
			input.stored = &countingFile{SectionReader: io.NewSectionReader(file, start, info.Size()-start)}
			in = input.stored.fromStart()
		}
	}
	if part, ok := in.(section); ok {
		input.stored = &countingFile{SectionReader: part.SectionReader}
	}
	buffered := bufio.NewReader(in)
	input.Reader, err = decompressed(buffered)
	input.isCompressed = input.Reader != buffered
	return input, err
}

// Head returns up to n of the next bytes without consuming them.
func (in *Input) Head(n int) ([]byte, error) {
	in.Reader = bufio.NewReaderSize(in.Reader, n)
	head, err := in.Peek(n)
	if errors.Is(err, io.EOF) {
		return head, nil
	}
	return head, CutShort(err)
}

// Again returns the content from its start. What comes from a pipe is first copied to a scratch
// file, so nothing may have been consumed before the first call.
func (in *Input) Again() (io.Reader, error) {
	if in.stored == nil {
		if err := in.spool(); err != nil {
			return nil, err
		}
	}
	in.stored.read.Store(0)
	return decompressed(bufio.NewReaderSize(in.stored.fromStart(), 64<<10))
}

// Random is Again for reading at any offset, for which compressed content is copied too.
func (in *Input) Random() (*io.SectionReader, error) {
	if in.stored == nil || in.isCompressed {
		if err := in.spool(); err != nil {
			return nil, err
		}
	}
	return in.stored.fromStart(), nil
}

func (in *Input) spool() error {
	file, err := Scratch()
	if err != nil {
		return err
	}
	in.scratch = file
	size, err := io.Copy(file, in.Reader)
	in.stored = &countingFile{SectionReader: io.NewSectionReader(file, 0, size)}
	in.isCompressed = false
	return CutShort(err)
}

// Progress returns how many of the stored bytes the current pass has read. A pipe has a total of 0.
func (in *Input) Progress() (done, total int64) {
	if in.stored == nil {
		return 0, 0
	}
	return min(in.stored.read.Load(), in.stored.Size()), in.stored.Size()
}

// ResetProgress forgets the passes so far.
func (in *Input) ResetProgress() {
	if in.stored != nil {
		in.stored.read.Store(0)
	}
}

// IsCompressed reports whether data that starts with head is gzip or zstd.
func IsCompressed(head []byte) bool { return isGzip(head) || isZstd(head) }

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) }

// isZstd also accepts the skippable frame with which pzstd starts.
func isZstd(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) || bytes.HasPrefix(head, []byte("\x50\x2a\x4d\x18"))
}

func decompressed(in *bufio.Reader) (*bufio.Reader, error) {
	magic, _ := in.Peek(4) // an error comes back at the next read
	switch {
	case isGzip(magic):
		plain, err := gzip.NewReader(in)
		return bufio.NewReader(plain), CutShort(err)
	case isZstd(magic):
		plain, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		return bufio.NewReader(plain), err
	default:
		return in, nil
	}
}

// Extension returns a name's extension in lower case, looking past .gz and .zst.
func Extension(name string) string {
	return path.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst"))
}

// Fill is io.ReadFull, except that it does not confuse the end of the content with a cut in its compression.
func Fill(in io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = in.Read(buffer[n:])
		n += more
	}
	return n, CutShort(err)
}
