package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
)

const (
	// windowBytes is a power of two, well above mcuBytes, and small enough to stay in the cache.
	windowBytes = 1 << 16
	// mcuBytes is more than the longest minimum coded unit takes, at 31 bits a coefficient, with a peek beyond it.
	mcuBytes = mostBlocks*4*area + 8
	// peekBits is the least that a peek gives.
	peekBits = 57
)

var errDamaged = errors.New("its picture is damaged")

// bitReader reads a scan through a window from which the stuffed zeros have been removed, so that taking bits needs no test.
// Reading on past the data gives bits of no meaning, and an error at the next check.
type bitReader struct {
	// at is the next bit in the window. A minimum coded unit may start there while it is at most limit.
	at, limit uint
	// isDamaged says that some bits were no code.
	isDamaged bool
	// window holds end bytes. The assembly knows the order of the fields up to here.
	window [windowBytes + mcuBytes + 1]byte
	end    uint
	// rest is the data beyond the window. It starts with a marker, or is empty, if isStopped.
	rest      []byte
	isStopped bool
}

func (r *bitReader) start(data []byte) {
	r.at, r.end, r.rest, r.isStopped = 0, 0, data, false
	r.slide()
}

// peekAt gives the bits from one on, the first highest.
func (r *bitReader) peekAt(at uint) uint64 {
	return binary.BigEndian.Uint64(r.window[at/8%windowBytes:]) << (at % 8)
}

func (r *bitReader) take(count uint) uint64 {
	bits := r.peekAt(r.at)
	r.at += count
	return leading(bits, count)
}

// leading gives the first bits, which may be none.
func leading(bits uint64, count uint) uint64 { return bits >> 1 >> ((63 - count) % 64) }

// prepare makes sure that the window holds a minimum coded unit, or all that there is.
func (r *bitReader) prepare() {
	if r.at > r.limit {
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
	r.limit = 8 * r.end
	if !r.isStopped {
		r.limit -= 8 * mcuBytes
	}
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
