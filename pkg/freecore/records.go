package freecore

import (
	"encoding/binary"
	"errors"
	"iter"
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
	for fields := (Fields{Rest: l.Records}); len(fields.Rest) > 0; {
		stamp += Stamp(fields.Uint())
		var payload []byte
		if l.Kind != Chunks {
			payload = fields.Bytes()
		}
		if fields.Err != nil || !yield(stamp, payload) {
			return fields.Err == nil
		}
	}
	return true
}

// with appends a record to a list that ends in last, or to an empty one if last is 0.
func (r Records) with(kind Kind, stamp, last Stamp, payload []byte) Records {
	if r = Records(Stamps(r).with(stamp, last)); kind == Chunks {
		return r
	}
	return append(binary.AppendUvarint(r, uint64(len(payload))), payload...)
}

// Fields reads a payload. After a field that is cut short, Err is set and nothing is left.
type Fields struct {
	Rest []byte
	Err  error
}

// Uint reads a varint.
func (f *Fields) Uint() uint64 {
	value, n := binary.Uvarint(f.Rest)
	if n <= 0 {
		f.Rest, f.Err = nil, ErrMalformed
		return 0
	}
	f.Rest = f.Rest[n:]
	return value
}

// Bytes reads a length and that many bytes, which it does not copy.
func (f *Fields) Bytes() []byte {
	length := f.Uint()
	if length > uint64(len(f.Rest)) {
		f.Rest, f.Err = nil, ErrMalformed
		return nil
	}
	field := f.Rest[:length]
	f.Rest = f.Rest[length:]
	return field
}
