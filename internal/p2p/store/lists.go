package store

import (
	"bytes"
	"errors"
	"iter"

	bolt "go.etcd.io/bbolt"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
)

// Lists is the freecore.Store and freecore.Reader of one transaction.
type Lists struct {
	bucket *bolt.Bucket
	cursor *bolt.Cursor
	// counts spares a run of edits from counting one list again and again.
	counts  map[freecore.ListID]int
	written []Entry
}

func newLists(tx *bolt.Tx) *Lists {
	bucket := tx.Bucket(entriesBucket)
	return &Lists{bucket: bucket, cursor: bucket.Cursor(), counts: map[freecore.ListID]int{}}
}

// Entries yields a list's records, whose payloads last as long as the transaction.
func (l *Lists) Entries(listID freecore.ListID) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		prefix := Entry{Key: listID.Key, Kind: listID.Kind}.name()[:listIDBytes]
		for name, value := l.cursor.Seek(prefix); bytes.HasPrefix(name, prefix); name, value = l.cursor.Next() {
			if e := entryOf(name, value); e.Priority != Tombstone && !yield(e) {
				return
			}
		}
	}
}

// Read implements freecore.Reader.
func (l *Lists) Read(listID freecore.ListID) (freecore.Records, error) {
	var list freecore.ListBuilder
	for e := range l.Entries(listID) {
		list.Add(e.Kind, e.Stamp, e.Payload)
	}
	return list.Records, nil
}

// Scan is for the paper's walk, which needs keys in the order of a ring.
func (*Lists) Scan(freecore.Kind, overlay.Arc, func(freecore.List) error) error {
	return errors.ErrUnsupported
}

// Count implements freecore.Store.
func (l *Lists) Count(listID freecore.ListID) (int, error) {
	count, known := l.counts[listID]
	if !known {
		for range l.Entries(listID) {
			count++
		}
		l.counts[listID] = count
	}
	return count, nil
}

// Write implements freecore.Store.
func (l *Lists) Write(edit *freecore.Edit) error {
	e := Entry{Key: edit.Key, Kind: edit.Kind, Stamp: edit.Stamp, Payload: edit.Payload}
	switch edit.Op {
	case freecore.Remove:
		// A removal goes to several pages of a list, and most never had the record.
		if _, isHeld := l.find(e.name()); !isHeld && edit.Kind != freecore.Publications {
			return nil
		}
		e.Priority = Tombstone
		e.Payload = nil
	case freecore.Reset: // of an overflow: the furthest reach stands, and then the latest count
		const countBits = 48
		old, _ := l.find(e.name())
		e.Priority = max(freecore.Generations(edit.Payload)<<countBits, old.Priority+1)
	}
	return l.Put(e)
}

func (l *Lists) find(name []byte) (e Entry, found bool) {
	if at, value := l.cursor.Seek(name); bytes.Equal(at, name) {
		return entryOf(name, value), true
	}
	return Entry{}, false
}

// Put is Merge for an entry that the other replicas are to get too.
func (l *Lists) Put(e Entry) error {
	l.written = append(l.written, e)
	return l.Merge(e)
}

// Merge keeps an entry, unless it is superseded by the one held.
func (l *Lists) Merge(e Entry) error {
	name := e.name()
	old, isHeld := l.find(name)
	if isHeld && !e.supersedes(old) {
		return nil
	}
	listID := freecore.ListID{Kind: e.Kind, Key: e.Key}
	if count, known := l.counts[listID]; known && !isHeld && e.Priority != Tombstone {
		l.counts[listID] = count + 1
	} else if known && isHeld && e.Priority == Tombstone {
		l.counts[listID] = count - 1
	}
	return l.bucket.Put(name, e.value())
}

// Drop forgets an entry that other peers now keep, unless it has changed since.
func (l *Lists) Drop(e Entry) error {
	name := e.name()
	if held, isHeld := l.find(name); !isHeld || held.supersedes(e) {
		return nil
	}
	delete(l.counts, freecore.ListID{Kind: e.Kind, Key: e.Key})
	return l.bucket.Delete(name)
}
