package freecore

import (
	"fmt"

	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Scheme is a way to index and search. All the peers of a network share one.
type Scheme interface {
	// Publish is the part of the function Publish that lets keywords find a publication.
	Publish(Publication, Op) []overlay.Envelope
	// Search plans a query that has keywords, for the peer with this address.
	Search(criteria Criteria, coordinator overlay.Key) QueryPlan
}

// CompoundScheme is a Scheme that also answers criteria for which IsCompound holds, and finds free text.
type CompoundScheme interface {
	Scheme
	// SearchCompound plans any query that has keywords to find, also one that must check all its candidates.
	SearchCompound(query Query, coordinator overlay.Key) QueryPlan
}

// A message opens with its tag. Filters go without a length, which the shape gives.
const (
	tagEdit = iota
	tagCheck
	tagScores
	tagWalk
	tagLocated
	tagStoreRequest
	tagFragment
	tagOverflowWrite
	tagPageRequest
	tagPage
	tagSignature
	tagScoreRequest
	tagScoredPage
	tagCompoundCheck
	tagSieveRequest
	tagRelayed
	tagReferral
	tagPageNotice
	// FirstFreeTag is where the messages of other packages' schemes start.
	FirstFreeTag
)

// Receiver is the peer that a request has reached.
type Receiver struct {
	Key   overlay.Key // to which it was sent
	View  overlay.View
	Lists Reader
}

// List reads the list of a kind that is kept under the receiver's key.
func (s Receiver) List(kind Kind) (List, error) {
	listID := ListID{Kind: kind, Key: s.Key}
	records, err := s.Lists.Read(listID)
	return List{listID, records}, err
}

// Request is a message of a search. Serving it changes nothing in the peer.
type Request interface {
	wire.Message
	Serve(Receiver) ([]overlay.Envelope, error)
}

// Change is a message of publishing. The first live owner of its key decides what it means for
// the lists, and copies the resulting edits to the other owners.
type Change interface {
	wire.Message
	apply(key overlay.Key, view overlay.View, store Store) ([]overlay.Envelope, error)
}

// Serve takes a request that reached a peer, and gives the envelopes that the peer sends in turn.
func Serve(delivered overlay.Envelope, view overlay.View, lists Reader) ([]overlay.Envelope, error) {
	request, ok := delivered.Message.(Request)
	if !ok {
		return nil, fmt.Errorf("%T is not a request", delivered.Message)
	}
	return request.Serve(Receiver{Key: delivered.To, View: view, Lists: lists})
}

// Apply takes a change that reached a peer, and gives the envelopes that the peer sends in turn.
// Calls on one store must not overlap.
func Apply(delivered overlay.Envelope, view overlay.View, store Store) ([]overlay.Envelope, error) {
	if edit, ok := delivered.Message.(*Edit); ok && delivered.Route == overlay.Copy {
		return nil, store.Write(edit)
	}
	change, ok := delivered.Message.(Change)
	if !ok {
		return nil, fmt.Errorf("%T is not a change", delivered.Message)
	}
	return change.apply(delivered.To, view, store)
}

// ReplyTo addresses a reply.
func ReplyTo(coordinator overlay.Key, reply wire.Message) []overlay.Envelope {
	return []overlay.Envelope{{To: coordinator, Route: overlay.Reply, Message: reply}}
}
