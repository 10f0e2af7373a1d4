package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"iter"
)

// Markers, from table B.1.
const (
	markerPrefix       = 0xff
	baselineFrame      = 0xc0
	extendedFrame      = 0xc1
	progressiveFrame   = 0xc2
	huffmanTables      = 0xc4
	firstArithmetic    = 0xc9
	lastArithmetic     = 0xcf
	firstRestart       = 0xd0
	lastRestart        = 0xd7
	endOfImage         = 0xd9
	startOfScan        = 0xda
	quantisationTables = 0xdb
	restartInterval    = 0xdd
	app0               = 0xe0
	app1               = 0xe1
	app14              = 0xee
	app15              = 0xef
	comment            = 0xfe
)

var errCutShort = io.ErrUnexpectedEOF

type segment struct {
	marker byte
	body   []byte
	end    int // of the body, in the file
}

// segments yields those before the end marker, or else ends with an error. It looks for each only when asked.
func segments(file []byte) iter.Seq2[segment, error] {
	return func(yield func(segment, error) bool) {
		for at := nextMarker(file, 2); at == len(file) || file[at+1] != endOfImage; {
			s, err := segmentAt(file, at)
			if !yield(s, err) || err != nil {
				return
			}
			at = nextMarker(file, s.end)
		}
	}
}

func segmentAt(file []byte, at int) (segment, error) {
	if at+4 > len(file) {
		return segment{}, errCutShort
	}
	start, end := at+4, at+2+int(binary.BigEndian.Uint16(file[at+2:]))
	switch {
	case end < start:
		return segment{}, errors.New("a segment has no length")
	case end > len(file):
		return segment{}, errCutShort
	}
	return segment{marker: file[at+1], body: file[start:end], end: end}, nil
}

// nextMarker passes over padding, fill bytes, and scan data with its restart markers.
func nextMarker(file []byte, from int) int {
	for at := from; at < len(file); at++ {
		skipped := bytes.IndexByte(file[at:len(file)-1], markerPrefix)
		if skipped < 0 {
			break
		}
		at += skipped
		if code := file[at+1]; code != 0 && code != markerPrefix && !isRestart(code) {
			return at
		}
	}
	return len(file)
}

func isRestart(marker byte) bool { return firstRestart <= marker && marker <= lastRestart }

// Exif gives a file's EXIF block, or nil.
func Exif(file []byte) []byte {
	for s, err := range segments(file) {
		block, isExif := bytes.CutPrefix(s.body, []byte("Exif\x00\x00"))
		switch {
		case s.marker == app1 && isExif:
			return block
		case err != nil || s.marker == startOfScan:
			return nil
		}
	}
	return nil
}
