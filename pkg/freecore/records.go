package freecore

import (
	"encoding/binary"
	"errors"
	"iter"

	"gossipdex/pkg/wire"
)

// ErrMalformed says that a store holds something that no peer would have written.
var ErrMalformed = errors.New("a stored list is malformed")

// Records is a list's content: for each record, its stamp as in Stamps, and then, except in
// Chunks, the length of its payload as a varint and the payload.
type Records []byte

// All yields the stamps and payloads of a list that has passed Check.
func (l List) All() iter.Seq2[Stamp, []byte] {
	return func(yield func(Stamp, []byte) bool) { l.each(yield) }
}

// Check refuses a list, kept outside a peer, that is not a whole number of records.
func (l List) Check() error {
	if l.Kind >= kinds || !l.each(func(Stamp, []byte) bool { return true }) {
		return ErrMalformed
	}
	return nil
}

func (l List) each(yield func(Stamp, []byte) bool) (wellFormed bool) {
	var stamp Stamp
	for d := wire.NewDecoder(l.Records); d.Len() > 0; {
		stamp += Stamp(d.Uint())
		var payload []byte
		if l.Kind != Chunks {
			payload = d.Bytes()
		}
		if d.Err() != nil || !yield(stamp, payload) {
			return d.Err() == nil
		}
	}
	return true
}

// ListBuilder writes a list's Records, for a Store that keeps them one by one. Its zero value is an empty list.
type ListBuilder struct {
	Records Records
	last    Stamp
	count   int
}

// Add appends a record.
func (b *ListBuilder) Add(kind Kind, stamp Stamp, payload []byte) {
	b.Records = Records(Stamps(b.Records).with(stamp, b.last))
	if kind != Chunks {
		b.Records = binary.AppendUvarint(b.Records, uint64(len(payload)))
		b.Records = append(b.Records, payload...)
	}
	b.last = stamp
	b.count++
}
