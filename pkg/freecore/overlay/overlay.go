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
func (k Key) Encode(e *wire.Encoder) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], uint64(k))
	e.Raw(b[:])
}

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

// Envelope is a message with its destination. One whose key has no live owner is lost.
type Envelope struct {
	To, Hint Key
	Route    Route
	// Precious marks a key that has more owners than others: see Owners.
	Precious bool
	Message  wire.Message
}

// Owners is how many peers own a key, in a network that keeps this many replicas. A search needs
// one or two ordinary keys, but may need hundreds of precious ones, so those have twice the spares.
func Owners(replicas int, precious bool) int {
	if precious {
		return 2*replicas - 1
	}
	return replicas
}

// Encode writes what travels over each hop. An address that only says where to send does not.
func (env *Envelope) Encode(e *wire.Encoder) {
	flags := uint64(env.Route) << 1
	if env.Precious {
		flags |= 1
	}
	if e.Uint(flags); env.Route != Reply {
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

// Beside is the cost of two operations that run at the same time.
func (c Cost) Beside(other Cost) Cost {
	return Cost{Hops: max(c.Hops, other.Hops), Messages: c.Messages + other.Messages, Bytes: c.Bytes + other.Bytes}
}
