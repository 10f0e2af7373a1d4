package freecore

import (
	"encoding/binary"
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Signature is a vector, with the cells in which it lies.
//
// Whatever the scheme, a published signature is put on a posting list for each of its cells and for each
// of its publication's keywords. These lists are paged as Fast's are, and the owner of a
// page scores what is on it.
type Signature struct {
	// Space names all that must be equal for signatures and cells to be compared. It is part of
	// the key of every list, so those of two spaces never meet.
	Space  string
	Cells  []uint32   // nearest first
	Vector vec.Matrix // one row
}

func (s *Signature) cellList(cell uint32) overlay.Key {
	return overlay.Hash(binary.BigEndian.AppendUint32([]byte(s.Space+"\x00cell"), cell))
}

func (s *Signature) wordList(word string) overlay.Key {
	return overlay.Hash([]byte(s.Space + "\x00word" + word))
}

// Publish gives the envelopes that Add a publication or Remove one, with its signature if it has
// one. To replace a publication, remove the old one and then add the new.
func Publish(scheme Scheme, p Publication, op Op) (out []overlay.Envelope) {
	if p.Signature == nil || len(p.Keywords) > 0 {
		out = scheme.Publish(p, op)
	}
	if p.Signature == nil {
		return out
	}
	entry := &fragment{op: op, stamp: p.Stamp, isSignature: true}
	if op == Add {
		entry.payload = wire.Marshal(signatureRecord(p))
	}
	lists := slices.Concat(batch.Map(p.Signature.Cells, p.Signature.cellList), batch.Map(p.Keywords.Unmarked(), p.Signature.wordList))
	return entry.toEach(lists, out)
}

// signatureRecord is a publication as a posting list holds it.
type signatureRecord Publication

func (p signatureRecord) Encode(e *wire.Encoder) {
	encodeCells(e, p.Signature.Cells)
	encodeVector(e, p.Signature.Vector)
	Publication(p).Encode(e)
}

// Encode implements wire.Message.
func (s *Signature) Encode(e *wire.Encoder) {
	e.String(s.Space)
	encodeCells(e, s.Cells)
	encodeVector(e, s.Vector)
}

func encodeCells(e *wire.Encoder, cells []uint32) {
	e.Uint(uint64(len(cells)))
	for _, cell := range cells {
		e.Uint(uint64(cell))
	}
}

// encodeVector writes the dimension, and the coordinates after their size in bytes, which shows their type.
func encodeVector(e *wire.Encoder, v vec.Matrix) {
	e.Uint(uint64(v.Dim))
	e.Uint(uint64(len(v.Bytes) + 4*len(v.Floats)))
	e.Raw(v.Bytes)
	e.Float32s(v.Floats...)
}

// appendCoordinates adds a row that takes Dim bytes, or four times as many.
func appendCoordinates(m vec.Matrix, stored []byte) vec.Matrix {
	if len(stored) == m.Dim {
		return m.Append(vec.Matrix{Dim: m.Dim, Bytes: stored})
	}
	m = m.Widened()
	for ; len(stored) > 0; stored = stored[4:] {
		m.Floats = append(m.Floats, math.Float32frombits(binary.LittleEndian.Uint32(stored)))
	}
	return m
}
