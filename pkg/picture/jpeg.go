package picture

import (
	"bytes"
	"image"
	"iter"
	"math"
	"slices"

	"github.com/kovidgoyal/imaging/jpeg"
)

// Markers, from table B.1 of ITU-T T.81.
const (
	markerPrefix     = 0xff
	baselineFrame    = 0xc0
	extendedFrame    = 0xc1
	progressiveFrame = 0xc2
	firstRestart     = 0xd0
	lastRestart      = 0xd7
	endOfImage       = 0xd9
	startOfScan      = 0xda
	restartInterval  = 0xdd
	app1             = 0xe1
)

// decodeJPEG also reads a file whose scans are whole, but are not followed by the end marker.
func decodeJPEG(file []byte) (image.Image, error) {
	img, err := jpeg.Decode(bytes.NewReader(file))
	if err == nil {
		return img, nil
	}
	scans := surveyScans(file)
	if scans.end == 0 {
		return nil, err
	}
	// Zeros would decode as pixels, and are what an interrupted copy leaves. Only one may belong to the scan.
	end := min(scans.end, len(bytes.TrimRight(file[:scans.end], "\x00"))+1)
	if img, err := decodeEnded(file[:end]); err == nil && needsLastByte(file[:end]) {
		return img, nil
	}
	if scans.miscounted {
		return nil, unsupported("a progressive JPEG with both restart markers and subsampled colour")
	}
	return nil, err
}

func decodeEnded(scans []byte) (image.Image, error) {
	return jpeg.Decode(bytes.NewReader(slices.Concat(scans, []byte{markerPrefix, endOfImage})))
}

// needsLastByte reports whether the last block ends where the data does. Almost any bytes decode as
// pixels, so those left over are the only sign that a file was cut and something else follows.
func needsLastByte(scans []byte) bool {
	end := len(scans)
	for end > 1 && (scans[end-1] == 0 || scans[end-1] == markerPrefix) { // which may be padding
		end--
	}
	_, err := decodeEnded(scans[:end-1])
	return err != nil
}

// scanSurvey is what the headers of a JPEG file say of its scans.
type scanSurvey struct {
	// end is where the scan that completes the picture ends, or 0 if none does.
	end int
	// miscounted says that the decoder looks for restart markers in the wrong places: in a progressive scan of
	// one component, it counts groups of blocks where it should count blocks.
	miscounted bool
}

func surveyScans(file []byte) scanSurvey {
	var progressive, subsampled, restarts bool
	missing := map[byte]uint64{} // for each component, the coefficients that lack their last bit
	for s := range jpegSegments(file, endOfImage) {
		switch s.marker {
		case baselineFrame, extendedFrame, progressiveFrame:
			progressive = s.marker == progressiveFrame
			_, components := split(s.body, 6)
			for ; len(components) >= 3; components = components[3:] {
				missing[components[0]] = math.MaxUint64
				subsampled = subsampled || components[1] != 0x11
			}
		case restartInterval:
			restarts = restarts || !startsWith(s.body, "\x00\x00")
		case startOfScan:
			components, finished := parseScan(s.body, progressive)
			for _, id := range components {
				missing[id] &^= finished
				if missing[id] == 0 {
					delete(missing, id)
				}
			}
			if len(missing) == 0 {
				return scanSurvey{end: s.next, miscounted: progressive && subsampled && restarts}
			}
		}
	}
	return scanSurvey{}
}

// parseScan gives a scan's components, and the set of coefficients whose last bit it holds.
func parseScan(header []byte, progressive bool) (components []byte, finished uint64) {
	if len(header) < 4 {
		return nil, 0
	}
	tail := len(header) - 3
	for i := 1; i < tail; i += 2 {
		components = append(components, header[i])
	}
	first, last, bitsToCome := header[tail], header[tail+1], header[tail+2]&0x0f
	switch {
	case !progressive:
		finished = math.MaxUint64
	case bitsToCome == 0:
		finished = 2<<last - 1<<first
	}
	return components, finished
}

type jpegSegment struct {
	marker byte
	body   []byte
	next   int // where the next marker starts, after any scan data or padding
}

// jpegSegments yields the segments before a marker.
func jpegSegments(file []byte, until byte) iter.Seq[jpegSegment] {
	return func(yield func(jpegSegment) bool) {
		for at := nextMarker(file, 2); at+4 <= len(file) && file[at+1] != until; {
			length := int64(file[at+2])<<8 | int64(file[at+3])
			body, _ := split(file[at+4:], length-2)
			s := jpegSegment{marker: file[at+1], body: body, next: nextMarker(file, at+4+len(body))}
			if !yield(s) {
				return
			}
			at = s.next
		}
	}
}

// nextMarker passes over padding, fill bytes, and scan data with its restart markers.
func nextMarker(file []byte, from int) int {
	for at := from; at+1 < len(file); at++ {
		code := file[at+1]
		if file[at] == markerPrefix && code != 0 && code != markerPrefix && (code < firstRestart || code > lastRestart) {
			return at
		}
	}
	return len(file)
}
