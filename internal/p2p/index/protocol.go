package index

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/store"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/wire"
)

// A stream carries one request, which opens with its op, and then its reply, which opens with an
// error's text, or none.

// protocolVersion changes with the messages, and with anything that moves what a server holds.
const protocolVersion = 1

func serviceOf(shape freecore.Shape) p2p.Protocol {
	return p2p.Protocol(fmt.Sprintf("/gossipdex/index/%d/%d-%d", protocolVersion, shape.BloomBits, shape.Hashes))
}

type op uint8

// The first four come from clients, as a list of items. The reply has a coverage and an answer for
// each, or for as many of the first as fit.
const (
	opServe  op = iota // an envelope with a freecore.Request, for its reply
	opRead             // a key, for its entries in the directory
	opApply            // an envelope with a freecore.Change, for the envelopes that follow
	opPut              // an entry of the directory
	opCopy             // entries for a replica to merge
	opStatus           // for the roster, and the servers that were last pulled from
	opPull             // for entries that the asker lacks, in as many frames as they take
	ops
)

func (o op) writes() bool { return o == opApply || o == opPut }

const (
	// frameBytes is about the most that is put in a frame, and maxFrame the most that is taken.
	frameBytes, maxFrame = 4 << 20, 64 << 20
	// maxDocument bounds a publication with its signature and its other columns.
	maxDocument = 16 << 20

	requestTimeout = 15 * time.Second
	// copyTimeout is how long an owner tries to reach the others. A write's reply may take that and more.
	copyTimeout, replyTimeout = 45 * time.Second, 90 * time.Second
)

func request(o op, body wire.Func) []byte {
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Uint(uint64(o))
		body(e)
	}))
}

func reply(stream *p2p.Stream, failure string, body wire.Func) error {
	return stream.Write(wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.String(failure)
		body(e)
	})))
}

func noBody(*wire.Encoder) {}

// remoteError is an error that a server sent.
type remoteError string

func (r remoteError) Error() string { return string(r) }

// call sends a request, and hands each frame of the reply to read until that wants no more. It gives
// the bytes that came back.
func call(ctx context.Context, host *p2p.Host, to p2p.ID, frame []byte, read func(*wire.Decoder) (more bool, err error)) (received int, err error) {
	stream, err := host.Open(ctx, to, serviceOf(host.Key.Shape))
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, stream.Abort)()
	err = stream.Write(frame)
	for more := true; more && err == nil; {
		frame, err = stream.Read(maxFrame, replyTimeout)
		if err != nil {
			break
		}
		received += len(frame)
		d := wire.NewDecoder(frame)
		if failure := d.Bytes(); len(failure) > 0 {
			return received, fmt.Errorf("peer %s: %w", p2p.Short(to), remoteError(failure))
		}
		more, err = read(d)
		err = errors.Join(err, d.Finish())
	}
	return received, err
}

// entries is a list of them on the wire.
type entries []store.Entry

func (list entries) Encode(e *wire.Encoder) { wire.EncodeList(e, list) }

func decodeEntries(d *wire.Decoder, scheme freecore.Fast) entries {
	const leastBytes = 12
	return wire.DecodeList(d, maxFrame, leastBytes, func(d *wire.Decoder) store.Entry { return decodeEntry(d, scheme) })
}

func decodeEntry(d *wire.Decoder, scheme freecore.Fast) store.Entry {
	e := store.DecodeEntry(d)
	var err error
	switch {
	case e.Priority == store.Tombstone:
		d.Require(len(e.Payload) == 0 && e.Kind != freecore.Overflows, "the removal is malformed")
	case e.Kind == directory:
		_, err = decodeVersion(e)
	default:
		err = scheme.CheckRecord(e.Kind, e.Payload)
	}
	d.Require(err == nil, "the entry is malformed")
	return e
}
