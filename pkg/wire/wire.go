// Package wire is the one encoding of messages between nodes, and so the one rule by which every
// protocol's bytes are counted: counts and lengths are varints, and all else is little-endian.
package wire

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Message is anything that one node sends to another.
type Message interface {
	Encode(*Encoder)
}

// Func is the Message that a function writes.
type Func func(*Encoder)

// Encode calls f.
func (f Func) Encode(e *Encoder) { f(e) }

// EncodeList writes a count and then each item.
func EncodeList[M Message](e *Encoder, items []M) {
	e.Uint(uint64(len(items)))
	for _, item := range items {
		item.Encode(e)
	}
}

// Encoder writes a message's fields, or only measures them.
type Encoder struct {
	measuring bool
	size      int
	buf       []byte
}

// Size is len(Marshal(m)), without the cost of copying.
func Size(m Message) int {
	e := Encoder{measuring: true}
	m.Encode(&e)
	return e.size
}

// Marshal returns m as it goes on the wire.
func Marshal(m Message) []byte { return Append(nil, m) }

// Append is Marshal into a buffer. One of the message's Size spares a large message all copying.
func Append(buffer []byte, m Message) []byte {
	e := Encoder{buf: buffer}
	m.Encode(&e)
	return e.buf
}

// Uint writes a varint.
func (e *Encoder) Uint(v uint64) {
	if e.measuring {
		e.size += (bits.Len64(v|1) + 6) / 7
		return
	}
	e.buf = binary.AppendUvarint(e.buf, v)
}

// Fixed64 writes eight bytes, which suits a hash better than a varint does.
func (e *Encoder) Fixed64(v uint64) {
	if e.measuring {
		e.size += 8
		return
	}
	e.buf = binary.LittleEndian.AppendUint64(e.buf, v)
}

// Bool writes one byte, and returns its argument so that an optional part can follow.
func (e *Encoder) Bool(b bool) bool {
	if b {
		e.Uint(1)
	} else {
		e.Uint(0)
	}
	return b
}

// Raw writes bytes whose length the receiver knows.
func (e *Encoder) Raw(b []byte) {
	if e.measuring {
		e.size += len(b)
		return
	}
	e.buf = append(e.buf, b...)
}

// Bytes writes a length and that many bytes.
func (e *Encoder) Bytes(b []byte) {
	e.Uint(uint64(len(b)))
	e.Raw(b)
}

// String writes a length and that many bytes.
func (e *Encoder) String(s string) {
	e.Uint(uint64(len(s)))
	if e.measuring {
		e.size += len(s)
		return
	}
	e.buf = append(e.buf, s...)
}

// Float32s writes four bytes for each value; the receiver knows how many there are.
func (e *Encoder) Float32s(values ...float32) {
	if e.measuring {
		e.size += 4 * len(values)
		return
	}
	for _, v := range values {
		e.buf = binary.LittleEndian.AppendUint32(e.buf, math.Float32bits(v))
	}
}

// Float64s writes eight bytes for each value; the receiver knows how many there are.
func (e *Encoder) Float64s(values ...float64) {
	if e.measuring {
		e.size += 8 * len(values)
		return
	}
	for _, v := range values {
		e.buf = binary.LittleEndian.AppendUint64(e.buf, math.Float64bits(v))
	}
}

// Strings writes a count and that many strings.
func (e *Encoder) Strings(texts []string) {
	e.Uint(uint64(len(texts)))
	for _, text := range texts {
		e.String(text)
	}
}
