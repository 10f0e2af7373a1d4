// Package arrowio carries Arrow IPC messages through files and pipes.
//
// The Arrow library lays out and loads the arrays. This package does the framing and compression
// around it, because the library's own cannot write the file format to a pipe, works on one batch
// at a time, takes a cut stream for a whole one, drops zstd's checksum errors, and allocates
// whatever a damaged length asks for.
//
// A file is: magic, schema, batches, end marker, checksum, footer, footer length, magic. The checksum
// is ours: it covers all other bytes, and lies in a gap that other readers jump over.
package arrowio

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	fileMagic     = "ARROW1"
	continuation  = "\xff\xff\xff\xff"
	endMarker     = continuation + "\x00\x00\x00\x00"
	fileSumTag    = "xxh3sum:"
	fileSumLength = len(fileSumTag) + 8

	maxHeaderBytes = 64 << 20
	maxBatchBytes  = 256 << 30
	// trustedBytes is how much memory a length may claim before the data proves it.
	trustedBytes = 32 << 20
)

var le = binary.LittleEndian

var (
	errCutShort = errors.New("the Arrow stream is cut short (did the command that wrote it fail?)")
	errChecksum = damaged("its checksum does not match")
	errTooLarge = fmt.Errorf("an Arrow batch is damaged, or passes the limit of %d GiB", maxBatchBytes>>30)
)

// Sniff reports whether data that starts with head is Arrow, as a file or a stream.
func Sniff(head []byte) bool {
	opens := func(with string) bool {
		n := min(len(head), len(with))
		return n > 0 && string(head[:n]) == with[:n]
	}
	return opens(fileMagic+"\x00\x00") || opens(continuation)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged Arrow data: "+format, args...)
}

// catchDamage turns a panic into *err. Flatbuffers and the Arrow library have no other way to
// report an offset that leads out of the data.
func catchDamage(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		*err = damaged("%v", cause)
	}
}

// refusal is a panic about sound data that is not supported.
type refusal struct{ error }

func padded(n int) int { return (n + 7) &^ 7 }

func pad(b []byte) []byte { return append(b, make([]byte, padded(len(b))-len(b))...) }
