// Package overlay is all that FreeCore asks of a distributed hash table: to say which keys a peer
// owns, and to deliver a message to a key's owners.
//
// Keys are the first 64 bits of a SHA-1 digest, where the paper keeps all 160. That is enough to
// tell millions of peers and keywords apart.
package overlay

import (
	"crypto/sha1"
	"encoding/binary"

	"gossipdex/pkg/wire"
)

// Key is a point in the circular space of keys. A peer's address is a key too.
type Key uint64

// Hash is the key under which a value is stored.
func Hash(value []byte) Key {
	digest := sha1.Sum(value)
	return Key(binary.BigEndian.Uint64(digest[:]))
}

// Encode writes the key's eight bytes.
func (k Key) Encode(e *wire.Encoder) { e.Fixed64(uint64(k)) }

// DecodeKey is the inverse of Key.Encode.
func DecodeKey(d *wire.Decoder) Key { return Key(d.Fixed64()) }

// Arc is the keys from First to Last, both included, going clockwise. It is never empty.
type Arc struct {
	First, Last Key
}

// Contains reports whether key lies on the arc.
func (a Arc) Contains(key Key) bool { return key-a.First <= a.Last-a.First }

// Unwrapped is the arc, cut in two if it passes zero.
func (a Arc) Unwrapped() []Arc {
	if a.First > a.Last {
		return []Arc{{First: a.First, Last: ^Key(0)}, {Last: a.Last}}
	}
	return []Arc{a}
}

// View is what one peer knows of the overlay without sending a message.
type View interface {
	// Address is where other peers can send this one a reply.
	Address() Key
	// Owned is a run of keys that this peer owns, around one that was delivered to it. Only the
	// paper's walk asks, and that one key alone is a true answer.
	Owned(delivered Key) Arc
}

// NoView is the View of a peer whose driver needs no addresses, because it ignores hints and
// returns each reply to whoever sent the request.
type NoView struct{}

// Address implements View.
func (NoView) Address() Key { return 0 }

// Owned implements View.
func (NoView) Owned(key Key) Arc { return Arc{First: key, Last: key} }

// Route is the way in which an envelope travels.
type Route uint8

// The routes.
const (
	// Lookup goes from peer to peer, as far as the first live owner of To.
	Lookup Route = iota
	// Hinted tries Hint, a peer that once owned To, before it falls back on a lookup. An overlay
	// may ignore the hint.
	Hinted
	// Copy goes from an owner of To to each of its other owners.
	Copy
	// Reply goes in one hop to the address To, which was learnt from a request.
	Reply
)

// Class is a key's replication class, which says how many peers own it.
type Class uint8

// A search needs one or two Standard keys, but may need hundreds of Durable ones, so those have twice the spares.
const (
	Standard Class = iota
	Durable
)

// Owners is how many peers own a key of the class, in a network that keeps this many replicas.
func (c Class) Owners(replicas int) int {
	if c == Durable {
		return 2*replicas - 1
	}
	return replicas
}

// Envelope is a message with its destination. One whose key has no live owner is lost.
type Envelope struct {
	To, Hint Key
	Route    Route
	Class    Class // of To
	Message  wire.Message
}

// WithHint is the envelope, sent first to a peer that once owned its key.
func (env Envelope) WithHint(peer Key) Envelope {
	return Envelope{To: env.To, Hint: peer, Route: Hinted, Class: env.Class, Message: env.Message}
}

// Encode writes what travels over each hop. An address that only says where to send does not.
func (env *Envelope) Encode(e *wire.Encoder) {
	e.Uint(uint64(env.Route)<<1 | uint64(env.Class))
	if env.Route != Reply {
		env.To.Encode(e)
	}
	env.Message.Encode(e)
}

// Cost is what an operation took of the network. What a peer sends to itself is free.
type Cost struct {
	Hops     int64 // messages on the longest chain in which each waited for the one before
	Messages int64 // one for every hop of every envelope
	Bytes    int64 // the encoded size of those messages
}

// Then is the cost of two operations, of which the second waited for the first.
func (c Cost) Then(next Cost) Cost {
	next.Hops += c.Hops
	return c.Beside(next)
}

// Beside is the cost of two operations that run at the same time.
func (c Cost) Beside(other Cost) Cost {
	return Cost{Hops: max(c.Hops, other.Hops), Messages: c.Messages + other.Messages, Bytes: c.Bytes + other.Bytes}
}
