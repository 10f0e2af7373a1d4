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
	Overflows                // one record, on the further pages of a list of fragments or of signatures
	PageOwners               // each is the address of a further page's owner, with the page for its stamp
	Chunks                   // of Paper: stamps without a payload
	Postings                 // of the rivals' inverted lists
	Signatures               // a page of a posting list: each is cells, a vector, an id and a description
	kinds
)

// Class says how many peers keep a list of this kind.
func (k Kind) Class() overlay.Class {
	if k == Publications {
		return overlay.Durable
	}
	return overlay.Standard
}

// ListID names a list, which the owners of Key keep. Only Chunks have a Rank and a Chunk.
type ListID struct {
	Kind  Kind
	Rank  uint32
	Key   overlay.Key
	Chunk Chunk
}

// Compare orders ids by kind, and then along the ring.
func (s ListID) Compare(other ListID) int {
	if s.Kind == other.Kind && s.Key != other.Key {
		return cmp.Compare(s.Key, other.Key)
	}
	return cmp.Or(cmp.Compare(s.Kind, other.Kind), cmp.Compare(s.Rank, other.Rank), cmp.Compare(s.Chunk, other.Chunk))
}

// List is an id with its records.
type List struct {
	ListID
	Records Records
}

// Size is the bytes that one copy of the list takes: its key and its records.
func (l List) Size() int { return keyBytes + len(l.Records) }

const keyBytes = 8

// Reader is what a peer stores, as searches see it. They must not change the records.
type Reader interface {
	// Read gives nothing for a list that does not exist.
	Read(ListID) (Records, error)
	// Scan visits the lists of a kind whose keys lie on an arc. Only Paper needs it.
	Scan(Kind, overlay.Arc, func(List) error) error
}

// Store is what a peer stores, as publishing sees it.
type Store interface {
	Read(ListID) (Records, error)
	Count(ListID) (int, error)
	// Write may keep a record that is added twice either once or twice.
	Write(*Edit) error
}
