package replica

import (
	"fmt"

	"gossipdex/internal/replica/consensus"
	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/wire"
)

// A frame between servers has its sender, a tag and a body. None is a reply that anybody waits for.

type sender struct {
	id      roster.ID
	locator string
	network roster.Network
}

const (
	tagGreeting = iota
	tagWelcome
	tagKnock
	tagRaft
	tagProposal
	tagFetch
	tagPage
)

// greeting asks for a welcome, which any member gives.
type greeting struct {
	position     consensus.Position
	founder      founder
	isForgetting bool
	// knowsOfNetwork says that there is one, though the sender may not know which.
	knowsOfNetwork bool
	// moved is the servers that have called lately from elsewhere than the roster has them.
	moved []sender
}

// knock only tells whoever is at an address of the sender's network.
type knock struct{}

type welcome struct {
	position  consensus.Position
	hasLeader bool
	publisher string // that the sender was started with
	state     *roster.State
}

// internal is a body that only the same network takes.
type internal interface {
	deliver(to *Server, from sender)
}

type raftMessage []byte

// proposal is the hello of a server that is not in raft yet, for a member to propose.
type proposal struct{ roster.Note }

// fetch asks for the entries of a shard from a key on, and page brings as many as fit.
type fetch struct {
	epoch uint64
	from  key
}

type page struct {
	fetch
	entries []entry
	next    key // empty at the end of the shard
}

func encodeMessage(from sender, body wire.Message) []byte {
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		from.Encode(e)
		body.Encode(e)
	}))
}

func decodeMessage(frame []byte) (from sender, body any, err error) {
	d := wire.NewDecoder(frame)
	from = decodeSender(d)
	switch d.Int(tagPage) {
	case tagGreeting:
		body = greeting{consensus.DecodePosition(d), decodeFounder(d), d.Bool(), d.Bool(), wire.DecodeList(d, d.Len(), 18, decodeSender)}
	case tagKnock:
		body = knock{}
	case tagWelcome:
		body = welcome{consensus.DecodePosition(d), d.Bool(), string(d.Bytes()), roster.DecodeState(d)}
	case tagRaft:
		body = raftMessage(d.Bytes())
	case tagProposal:
		body = proposal{roster.DecodeNote(d)}
	case tagFetch:
		body = decodeFetch(d)
	case tagPage:
		body = page{decodeFetch(d), decodeEntries(d), d.Bytes()}
	}
	return from, body, d.Finish()
}

func (m sender) Encode(e *wire.Encoder) {
	m.id.Encode(e)
	e.String(m.locator)
	m.network.Encode(e)
}

func decodeSender(d *wire.Decoder) sender {
	return sender{roster.DecodeID(d), string(d.Bytes()), roster.DecodeNetwork(d)}
}

func (m greeting) Encode(e *wire.Encoder) {
	e.Uint(tagGreeting)
	m.position.Encode(e)
	m.founder.Encode(e)
	e.Bool(m.isForgetting)
	e.Bool(m.knowsOfNetwork)
	wire.EncodeList(e, m.moved)
}

func (m welcome) Encode(e *wire.Encoder) {
	e.Uint(tagWelcome)
	m.position.Encode(e)
	e.Bool(m.hasLeader)
	e.String(m.publisher)
	m.state.Encode(e)
}

func (knock) Encode(e *wire.Encoder) { e.Uint(tagKnock) }

func (knock) deliver(*Server, sender) {}

func (m raftMessage) Encode(e *wire.Encoder) {
	e.Uint(tagRaft)
	e.Bytes(m)
}

func (m raftMessage) deliver(s *Server, from sender) {
	s.heardInRaft(from.id)
	if err := s.group.Step(m); err != nil {
		s.fail(fmt.Errorf("%w: %w", errOldCopy, err))
	}
}

func (m proposal) Encode(e *wire.Encoder) {
	e.Uint(tagProposal)
	m.Note.Encode(e)
}

func (m proposal) deliver(s *Server, _ sender) { s.propose(0, m.Note) }

func (m fetch) Encode(e *wire.Encoder) {
	e.Uint(tagFetch)
	m.encodeFields(e)
}

func (m fetch) encodeFields(e *wire.Encoder) {
	e.Uint(m.epoch)
	e.Bytes(m.from)
}

func decodeFetch(d *wire.Decoder) fetch {
	m := fetch{d.Uint(), d.Bytes()}
	d.Require(len(m.from) >= shardBytes, "the key has no shard")
	return m
}

func (m page) Encode(e *wire.Encoder) {
	e.Uint(tagPage)
	m.encodeFields(e)
	wire.EncodeList(e, m.entries)
	e.Bytes(m.next)
}
