package replica

import (
	"errors"

	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/wire"
)

// A client's request opens with its op, and the reply with a verdict.

const (
	// Version changes with the messages, and with anything that moves what a server holds.
	Version = 4
	// MaxFrame is the most that a driver need take.
	MaxFrame = 64 << 20
)

type op uint8

const (
	opView    op = iota // for a fresh View
	opPropose           // a note, for the View that has it
	opHealth            // for a Health
	opShare             // a shareRequest, for a shareReply

	// The rest have a header and items. The reply has the server's mark, and an answer for as many of the first items as fit.
	opPut   // entries of a batch
	opAwait // nothing, until the server has come as far as the snapshot
	opServe // a stamp and an envelope with a freecore.Request, for the next stamp, how many matches are left out, and its reply
	opPlan  // the envelopes of a batch to one key, for entries and further envelopes
	opGet   // a record's key, for its payload
	opScan  // a record's key and the length of a prefix of it, for the next key and the first field of each record
	ops
)

// View is a server's knowledge of the roster.
type View struct {
	*roster.State
	From roster.ID
	// IsFresh says that a majority has confirmed it since it was asked for.
	IsFresh bool
	// IsCutOff says that the server has long been without a majority.
	IsCutOff bool
}

// Encode implements wire.Message.
func (v View) Encode(e *wire.Encoder) {
	v.From.Encode(e)
	e.Bool(v.IsFresh)
	e.Bool(v.IsCutOff)
	v.State.Encode(e)
}

// DecodeView is the inverse of View.Encode.
func DecodeView(d *wire.Decoder) View {
	return View{From: roster.DecodeID(d), IsFresh: d.Bool(), IsCutOff: d.Bool(), State: roster.DecodeState(d)}
}

// header says whom a request is for, and what it is to see.
type header struct {
	server   roster.ID
	snapshot roster.Snapshot
	batch    roster.BatchID // that the client has open, or 0
	top      int            // of a query's matches, or 0 for all
	// isBestEffort asks for whatever the server has, for an answer that will not be called complete.
	isBestEffort bool
}

func (h header) Encode(e *wire.Encoder) {
	h.server.Encode(e)
	h.snapshot.Encode(e)
	e.Uint(uint64(h.batch))
	e.Uint(uint64(h.top))
	e.Bool(h.isBestEffort)
}

func decodeHeader(d *wire.Decoder) header {
	return header{roster.DecodeID(d), roster.DecodeSnapshot(d), roster.BatchID(d.Uint()), int(d.Uint() &^ (1 << 63)), d.Bool()}
}

// item is one thing to ask of a shard.
type item struct {
	shard roster.Shard
	body  []byte
	// answer is nil until a server has given one.
	answer []byte
}

func (it *item) Encode(e *wire.Encoder) {
	e.Uint(uint64(it.shard))
	e.Bytes(it.body)
}

func decodeItem(d *wire.Decoder) item { return item{shard: roster.Shard(d.Uint()), body: d.Bytes()} }

// The verdicts.
const (
	verdictDone    = iota
	verdictRefused // with a cause; another server or a later try may do
	verdictExpired // the snapshot or the batch is over
)

var (
	errExpired   = errors.New("the index has changed meanwhile")
	errStarting  = errors.New("the server has not joined a network yet")
	errNotListed = errors.New("the server is catching up")
	errNotHolder = errors.New("the server does not hold that part of the index")
	errStranger  = errors.New("another server is at that address now")
)

func success(body wire.Message) []byte {
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Uint(verdictDone)
		body.Encode(e)
	}))
}

func refusal(cause error) []byte {
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		if errors.Is(cause, errExpired) {
			e.Uint(verdictExpired)
			return
		}
		e.Uint(verdictRefused)
		e.String(cause.Error())
	}))
}

// openReply gives a decoder for the body of a success.
func openReply(reply []byte) (*wire.Decoder, error) {
	d := wire.NewDecoder(reply)
	switch d.Int(verdictExpired) {
	case verdictRefused:
		return nil, errors.New(string(d.Bytes()))
	case verdictExpired:
		return nil, errExpired
	}
	return d, nil
}
