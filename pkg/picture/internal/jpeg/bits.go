package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
)

const (
	// windowBytes is a power of two, and small enough to stay in the cache.
	windowBytes = 1 << 13
	// blockBytes is more than the longest block takes, at 31 bits a coefficient.
	blockBytes = 4*area + 8
)

var errDamaged = errors.New("its picture is damaged")

// bitReader reads a scan through a window from which the stuffed zeros have been removed, so that taking bits needs no test.
// Reading on past the data gives bits of no meaning, and an error at the next check.
type bitReader struct {
	window [windowBytes + 8]byte
	// at is the next bit in the window, and end the number of bytes there.
	at, end uint
	// rest is the data beyond the window. It starts with a marker, or is empty, if isStopped.
	rest      []byte
	isStopped bool
	// isDamaged says that some bits were no code.
	isDamaged bool
}

func (r *bitReader) start(data []byte) {
	r.at, r.end, r.rest, r.isStopped = 0, 0, data, false
}

// peekAt gives at least 57 bits, the first one highest.
func (r *bitReader) peekAt(at uint) uint64 {
	return binary.BigEndian.Uint64(r.window[at/8%windowBytes:]) << (at % 8)
}

func (r *bitReader) take(count uint) uint {
	bits := r.peekAt(r.at)
	r.at += count
	return uint(leading(bits, count))
}

// leading gives the first bits, which may be none.
func leading(bits uint64, count uint) uint64 { return bits >> 1 >> ((63 - count) % 64) }

// prepare makes sure that the window holds a block, or all that there is.
func (r *bitReader) prepare() {
	if r.at/8+blockBytes > r.end && !r.isStopped {
		r.slide()
	}
}

func (r *bitReader) slide() {
	end := copy(r.window[:], r.window[r.at/8:r.end])
	rest := r.rest
	for end < windowBytes && !r.isStopped {
		plain := rest[:min(len(rest), windowBytes-end)]
		if i := bytes.IndexByte(plain, markerPrefix); i >= 0 {
			plain = plain[:i]
		}
		end += copy(r.window[end:], plain)
		rest = rest[len(plain):]
		switch {
		case end == windowBytes:
		case len(rest) >= 2 && rest[1] == 0:
			r.window[end] = markerPrefix
			end++
			rest = rest[2:]
		default:
			r.isStopped = true
		}
	}
	binary.BigEndian.PutUint64(r.window[end:], 0)
	r.at, r.end, r.rest = r.at%8, uint(end), rest
}

// check reports what went wrong with the bits taken so far.
func (r *bitReader) check() error {
	switch {
	case r.at > 8*r.end && len(r.rest) < 2: // else a restart marker came too soon
		return errCutShort
	case r.at > 8*r.end || r.isDamaged:
		return errDamaged
	}
	return nil
}

// restart moves past the next restart marker, which must be the one that follows so many others.
func (r *bitReader) restart(earlier int) error {
	for i := 1; i < len(r.rest); i++ {
		if r.rest[i-1] != markerPrefix || !isRestart(r.rest[i]) {
			continue
		}
		if int(r.rest[i]-firstRestart) != earlier%8 {
			return errDamaged
		}
		r.start(r.rest[i+1:])
		return nil
	}
	return errCutShort
}

// hasOnlyPadding reports whether the bytes not yet begun are all zeros or fill.
func (r *bitReader) hasOnlyPadding() bool {
	isPadding := func(data []byte) bool {
		return bytes.Count(data, []byte{0})+bytes.Count(data, []byte{markerPrefix}) == len(data)
	}
	return isPadding(r.window[(r.at+7)/8:r.end]) && isPadding(r.rest)
}
