package replica

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// The kinds of list that FreeCore does not have.
const (
	directory freecore.Kind = math.MaxUint8 - iota // each record is a Document
	notes                                          // each describes a space of signatures, or a publisher's free text
)

func classOf(kind freecore.Kind) overlay.Class {
	if kind == directory || kind == notes {
		return overlay.Durable
	}
	return kind.Class()
}

// key names an entry, on disk and on the wire. Its fields are big-endian, so that each prefix is a
// range: a shard, a kind, a list, a record's stamp, and a version, which runs from the newest down.
type key []byte

// The lengths of those prefixes.
const (
	shardBytes  = 2
	kindBytes   = shardBytes + 1
	listBytes   = kindBytes + 8
	recordBytes = listBytes + 8
	keyBytes    = recordBytes + 8
)

func shardPrefix(shard roster.Shard) key {
	return binary.BigEndian.AppendUint16(make(key, 0, keyBytes), uint16(shard))
}

func kindPrefix(shard roster.Shard, kind freecore.Kind) key {
	return append(shardPrefix(shard), byte(kind))
}

func listPrefix(state *roster.State, list freecore.ListID) key {
	return kindPrefix(state.ShardOf(list.Key, classOf(list.Kind)), list.Kind).with(uint64(list.Key))
}

// with appends a field, in place if there is room.
func (k key) with(field uint64) key { return binary.BigEndian.AppendUint64(k, field) }

func (k key) shard() roster.Shard   { return roster.Shard(binary.BigEndian.Uint16(k)) }
func (k key) kind() freecore.Kind   { return freecore.Kind(k[shardBytes]) }
func (k key) stamp() freecore.Stamp { return freecore.Stamp(binary.BigEndian.Uint64(k[listBytes:])) }

// A version is twice its batch, and one more for an addition, which thus outranks the same batch's removal.
func (k key) version() uint64       { return ^binary.BigEndian.Uint64(k[recordBytes:]) }
func (k key) batch() roster.BatchID { return roster.BatchID(k.version() >> 1) }
func (k key) isRemoval() bool       { return k.version()&1 == 0 }

// entry is one version of a record, or the mark of its removal. Once written, it never changes.
type entry struct {
	key key
	// value is the record's payload, and a checksum of key and payload that stays with it for life.
	value []byte
}

const checksumBytes = 4

func addition(record key, batch roster.BatchID, payload []byte) entry {
	return newEntry(record.with(^uint64(batch<<1|1)), payload)
}

func removal(record key, batch roster.BatchID) entry {
	return newEntry(record.with(^uint64(batch<<1)), nil)
}

func newEntry(k key, payload []byte) entry {
	value := append(make([]byte, 0, len(payload)+checksumBytes), payload...)
	return entry{k, binary.LittleEndian.AppendUint32(value, checksum(k, payload))}
}

func checksum(k key, payload []byte) uint32 { return uint32(xxh3.Hash(k) ^ xxh3.Hash(payload)>>32) }

var errChecksum = fmt.Errorf("%w: an entry does not match its checksum", ErrDamaged)

func (e entry) isSound() bool {
	size := len(e.value) - checksumBytes
	return size >= 0 && binary.LittleEndian.Uint32(e.value[size:]) == checksum(e.key, e.value[:size])
}

func (e entry) payload() []byte { return e.value[:len(e.value)-checksumBytes] }

func (e entry) edit() Edit { return Edit{Key: e.key, Value: e.value} }

func (e entry) size() int { return len(e.key) + len(e.value) }

func (e entry) Encode(to *wire.Encoder) {
	to.Raw(e.key)
	to.Bytes(e.value)
}

func decodeEntry(d *wire.Decoder) entry {
	e := entry{d.Raw(keyBytes), d.Bytes()}
	d.Require(e.isSound(), "an entry does not match its checksum")
	return e
}

func decodeEntries(d *wire.Decoder) []entry {
	return wire.DecodeList(d, MaxFrame, keyBytes+checksumBytes, decodeEntry)
}

var errMalformed = errors.New("the message holds a malformed record")

// check refuses an entry that no client would write.
func (e entry) check(scheme freecore.Fast) (err error) {
	switch kind := e.key.kind(); {
	case e.key.isRemoval() || kind == notes:
	case kind == directory:
		_, err = decodeListing(e.payload())
	default:
		err = scheme.CheckRecord(kind, e.payload())
	}
	if err != nil {
		return errMalformed
	}
	return nil
}

func (k key) isOfRecord(other key) bool { return bytes.Equal(k[:recordBytes], other[:recordBytes]) }
