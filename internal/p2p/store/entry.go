package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Entry is one record of a list, or the tombstone of one that was removed.
type Entry struct {
	Key      overlay.Key
	Kind     freecore.Kind
	Stamp    freecore.Stamp
	Priority uint64
	Payload  []byte
}

// Tombstone is the priority of an entry without a record.
const Tombstone = math.MaxUint64

// On disk, an entry's name is its key, kind and stamp, and its value is its priority and payload.
const listIDBytes, nameBytes = 9, 17

func (e Entry) name() []byte {
	name := append(binary.BigEndian.AppendUint64(make([]byte, 0, nameBytes), uint64(e.Key)), byte(e.Kind))
	return binary.BigEndian.AppendUint64(name, uint64(e.Stamp))
}

func (e Entry) value() []byte {
	return append(binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64+len(e.Payload)), e.Priority), e.Payload...)
}

func entryOf(name, value []byte) Entry {
	d := wire.NewDecoder(value)
	return Entry{
		Key:      overlay.Key(binary.BigEndian.Uint64(name)),
		Kind:     freecore.Kind(name[listIDBytes-1]),
		Stamp:    freecore.Stamp(binary.BigEndian.Uint64(name[listIDBytes:])),
		Priority: d.Uint(),
		Payload:  d.Raw(d.Len()),
	}
}

// Compare orders entries as the file does.
func (e Entry) Compare(other Entry) int {
	if e.Key != other.Key {
		return cmp.Compare(e.Key, other.Key)
	}
	return cmp.Or(cmp.Compare(e.Kind, other.Kind), cmp.Compare(e.Stamp, other.Stamp))
}

func (e Entry) supersedes(other Entry) bool {
	return cmp.Or(cmp.Compare(e.Priority, other.Priority), bytes.Compare(e.Payload, other.Payload)) > 0
}

// Digest is the same for equal entries on any peer.
func (e Entry) Digest() uint64 {
	var fields [25]byte
	binary.LittleEndian.PutUint64(fields[:], uint64(e.Key))
	binary.LittleEndian.PutUint64(fields[8:], uint64(e.Stamp))
	binary.LittleEndian.PutUint64(fields[16:], e.Priority)
	fields[24] = byte(e.Kind)
	return xxh3.HashSeed(e.Payload, xxh3.Hash(fields[:]))
}

// Encode implements wire.Message.
func (e Entry) Encode(to *wire.Encoder) {
	e.Key.Encode(to)
	to.Uint(uint64(e.Kind))
	to.Uint(uint64(e.Stamp))
	to.Uint(e.Priority)
	to.Bytes(e.Payload)
}

// DecodeEntry leaves the payload unchecked.
func DecodeEntry(d *wire.Decoder) Entry {
	return Entry{overlay.DecodeKey(d), freecore.Kind(d.Int(math.MaxUint8)), freecore.Stamp(d.Uint()), d.Uint(), d.Bytes()}
}
