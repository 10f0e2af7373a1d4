// Package overlay is all that FreeCore asks of a distributed hash table: to say which keys a peer
// owns, and to deliver a message to a key's owner.
//
// Keys are the first 64 bits of a SHA-1 digest, where the paper keeps all 160. That is enough to
// tell millions of peers apart, and two values that share a key merely share an owner.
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

// View is what one peer knows of the overlay without sending a message.
type View interface {
	// Address is where other peers can send this one a reply.
	Address() Key
	// Owned is a run of keys that this peer owns, around one that was delivered to it.
	Owned(delivered Key) Arc
}

// Envelope is a message with its destination.
type Envelope struct {
	To Key
	// Reply marks To as an address learnt from a request, which one hop reaches. Without it the
	// message is routed from peer to peer, as far as the owner of To.
	Reply   bool
	Message wire.Message
}

// Encode writes what travels over each hop.
func (env Envelope) Encode(e *wire.Encoder) {
	if env.Reply {
		e.Uint(1)
	} else {
		e.Uint(0)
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
