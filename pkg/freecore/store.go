package freecore

import (
	"cmp"

	"gossipdex/pkg/freecore/overlay"
)

// Kind says what the records of a list are.
type Kind uint32

// The kinds of list.
const (
	Publications Kind = iota // each is an id and a description
	Fragments                // of Fast: each is a filter and its holder's address
	Overflows                // one record, on the further pages of a list of fragments or a shelf
	PageOwners               // each is the address of a further page's owner, with the page for its stamp
	Chunks                   // of Paper: stamps without a payload
	Postings                 // of the rivals' inverted lists
	Signatures               // a page of a shelf: each is cells, a vector, an id and a description
	kinds
)

// Precious reports whether lists of this kind are kept by more peers than others.
func (k Kind) Precious() bool { return k == Publications }

// Slot names a list, which the owners of Key keep. Only Chunks have a Rank and a Chunk.
type Slot struct {
	Kind  Kind
	Rank  uint32
	Key   overlay.Key
	Chunk Chunk
}

// Compare orders slots by kind, and then along the ring.
func (s Slot) Compare(other Slot) int {
	if s.Kind == other.Kind && s.Key != other.Key {
		return cmp.Compare(s.Key, other.Key)
	}
	return cmp.Or(cmp.Compare(s.Kind, other.Kind), cmp.Compare(s.Rank, other.Rank), cmp.Compare(s.Chunk, other.Chunk))
}

// List is a slot with its records.
type List struct {
	Slot
	Records Records
}

// Size is the bytes that one copy of the list takes: its key and its records.
func (l List) Size() int { return keyBytes + len(l.Records) }

const keyBytes = 8

// Reader is what a peer stores, as searches see it. They must not change the records.
type Reader interface {
	// Read gives nothing for a list that does not exist.
	Read(Slot) (Records, error)
	// Scan visits the lists of a kind whose keys lie on an arc. Only Paper needs it.
	Scan(Kind, overlay.Arc, func(List) error) error
}

// Store is what a peer stores, as publishing sees it.
type Store interface {
	Read(Slot) (Records, error)
	Count(Slot) (int, error)
	// Write may keep a record that is added twice either once or twice.
	Write(*Edit) error
}
