package arrowio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"
)

// frameReader cuts a file or stream into messages, and checks that it is whole.
type frameReader struct {
	in     *bufio.Reader
	sum    *xxh3.Hasher
	isFile bool
}

func newFrameReader(in io.Reader) (*frameReader, error) {
	f := &frameReader{in: bufio.NewReader(in), sum: xxh3.New()}
	f.isFile = !f.nextIs(continuation[:1])
	if !f.isFile {
		return f, nil
	}
	// Writers pad the magic to 8 or to 64 bytes.
	_, err := f.read(nil, 8)
	for err == nil && f.nextIs("\x00\x00\x00\x00\x00\x00\x00\x00") {
		_, err = f.read(nil, 8)
	}
	return f, err
}

func (f *frameReader) nextIs(s string) bool {
	head, _ := f.in.Peek(len(s)) // an error comes back at the next read
	return string(head) == s
}

// read appends n bytes to dst, which grows only as fast as they arrive.
func (f *frameReader) read(dst []byte, n int) ([]byte, error) {
	for len(dst) < n {
		start := len(dst)
		step := min(n-start, max(start, trustedBytes))
		dst = slices.Grow(dst, step)[:start+step]
		if _, err := io.ReadFull(f.in, dst[start:]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errCutShort
		} else if err != nil {
			return nil, err
		}
	}
	_, _ = f.sum.Write(dst) // a hash cannot fail
	return dst, nil
}

// schema returns the first message.
func (f *frameReader) schema() (m message, err error) {
	if !f.isFile || f.nextIs(continuation) {
		return f.next()
	}
	if head, _ := f.in.Peek(4); len(head) == 4 && le.Uint32(head) > 32 && le.Uint32(head) < maxHeaderBytes {
		return message{}, errors.New("the Arrow format from before version 0.15 is not supported; save the file again")
	}
	// Polars leaves out the length of a file's schema. It ends at the next marker, which is neither
	// text nor an offset that a schema can hold.
	for word := make([]byte, 4); !f.nextIs(continuation) && len(m.header) < maxHeaderBytes; {
		word, err = f.read(word[:0], 4)
		if err != nil {
			return message{}, err
		}
		m.header = append(m.header, word...)
	}
	return m, nil
}

// next returns the next message, or io.EOF after the last one of an intact input.
func (f *frameReader) next() (m message, err error) {
	defer catchDamage(&err)
	if f.isFile && !f.nextIs(continuation) {
		return message{}, f.finish() // some writers leave out the end marker
	}
	prefix, err := f.read(nil, 8)
	if err != nil {
		return message{}, err
	}
	if string(prefix) == endMarker {
		return message{}, f.finish()
	}
	headerLength := int(le.Uint32(prefix[4:]))
	if !bytes.HasPrefix(prefix, []byte(continuation)) || headerLength > maxHeaderBytes {
		return message{}, damaged("no message starts where one should")
	}
	m.header, err = f.read(nil, headerLength)
	if err != nil {
		return message{}, err
	}
	bodyLength := int(root(m.header).GetInt64Slot(slot(messageBodyLength), 0))
	if bodyLength < 0 || bodyLength > maxBatchBytes {
		return message{}, errTooLarge
	}
	m.kind() // panics here, rather than later, if it cannot be read
	m.body, err = f.read(getBuffer(min(bodyLength, trustedBytes)), bodyLength)
	return m, err
}

// finish checks what follows the last message, and returns io.EOF if all is well.
func (f *frameReader) finish() error {
	rest, err := io.ReadAll(io.LimitReader(f.in, maxHeaderBytes))
	if err != nil {
		return err
	}
	errTrailing := damaged("more bytes follow the end of the table (name each file, rather than joining them)")
	if !f.isFile {
		if len(rest) > 0 {
			return errTrailing
		}
		return io.EOF
	}
	lengthAt := len(rest) - len(fileMagic) - 4
	if lengthAt < 0 || !bytes.HasSuffix(rest, []byte(fileMagic)) {
		return errCutShort
	}
	switch gap := lengthAt - int(le.Uint32(rest[lengthAt:])); gap {
	case 0:
		if bytes.HasPrefix(rest, []byte(fileSumTag)) {
			return errChecksum
		}
	case fileSumLength:
		if !bytes.Equal(rest[:gap], fileSum(f.sum, rest[gap:])) {
			return errChecksum
		}
	default:
		if bytes.Contains(rest, []byte(fileMagic+fileMagic)) {
			return errTrailing
		}
		return damaged("the footer is not where it should be")
	}
	return io.EOF
}
