package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

const (
	// Chunks start as large as what was peeked at, so that a small file takes little memory, and double up to this.
	maxChunkBytes = 2 << 20
	// MaxLineBytes is the longest line of a text file.
	MaxLineBytes = 256 << 20
)

// chunk is whole lines of a text file.
type chunk struct {
	text      string
	firstLine int
}

// decodeText obeys a byte order mark.
func decodeText(in io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), 64<<10)
}

// chunks cuts text at line ends, so that its pieces can be parsed on all cores. Given the layout
// of a CSV file, it does not cut within quotes.
func chunks(in *bufio.Reader, csv *csvLayout) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		head, _ := in.Peek(in.Size()) // an error comes back at the next read
		firstLine, _, _ := bytes.Cut(head, []byte("\n"))
		endsLinesWithCR := bytes.Contains(bytes.TrimSpace(firstLine), []byte("\r"))
		var pending []byte
		line, atEnd := 1, false
		for size := len(head) + 1; !atEnd; size = min(2*size, maxChunkBytes) {
			kept := len(pending)
			pending = slices.Grow(pending, max(kept, size))
			n, err := files.Fill(in, pending[kept:kept+max(kept, size)])
			pending = pending[:kept+n]
			atEnd = errors.Is(err, io.EOF)
			if endsLinesWithCR {
				pending = bytes.ReplaceAll(pending, []byte("\r"), []byte("\n"))
			}
			end := len(pending)
			if !atEnd {
				end = bytes.LastIndexByte(pending, '\n') + 1
			}
			mayGrow := line == 1 && err == nil && len(pending) < MaxLineBytes/2
			if mayGrow && bytes.Count(pending[:end], []byte("\n")) < 4 && bytes.IndexByte(pending, 0) < 0 {
				continue // the first chunk must show a header and some rows
			}
			c := chunk{string(pending[:end]), line}
			if csv != nil && !atEnd {
				end = csv.wholeRecords(c.text)
				c.text = c.text[:end]
			}
			switch {
			case err != nil && !atEnd:
			case atEnd && strings.HasSuffix(c.text, table.BrokenLine+"\n"):
				err = errors.New("it is cut short, as the command that wrote it failed")
			case end == 0 && len(pending) >= MaxLineBytes:
				err = fmt.Errorf("line %d: it passes the limit of %d MiB, or a quote is never closed", line, MaxLineBytes>>20)
			case end == 0 && bytes.IndexByte(pending, 0) >= 0:
				err = errBinary
			default:
				err = c.check()
			}
			if err != nil {
				yield(c, err)
				return
			}
			if end > 0 && !yield(c, nil) {
				return
			}
			line += strings.Count(c.text, "\n")
			pending = append(pending[:0], pending[end:]...)
		}
	}
}

func (c chunk) check() error {
	if at := strings.IndexByte(c.text, 0); at >= 0 {
		if line := c.firstLine + strings.Count(c.text[:at], "\n"); line > 1 && utf8.ValidString(c.text) {
			return fmt.Errorf("line %d: it holds a NUL byte, which text does not", line)
		}
		return errBinary
	}
	if utf8.ValidString(c.text) {
		return nil
	}
	for line, text := range c.lines() {
		if !utf8.ValidString(text) {
			return fmt.Errorf("line %d: the text is not UTF-8; save the file as UTF-8", line)
		}
	}
	return nil
}

// lines yields each line's number and its text without the line end.
func (c chunk) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := c.firstLine
		for line := range strings.Lines(c.text) {
			if !yield(number, strings.TrimRight(line, "\r\n")) {
				return
			}
			number++
		}
	}
}

// Lines calls visit with the number and text of each line of a text file.
func Lines(in io.Reader, visit func(line int, text string) error) error {
	for c, err := range chunks(decodeText(in), nil) {
		if err != nil {
			return err
		}
		for line, text := range c.lines() {
			if err := visit(line, text); err != nil {
				return fmt.Errorf("line %d: %w", line, err)
			}
		}
	}
	return nil
}
