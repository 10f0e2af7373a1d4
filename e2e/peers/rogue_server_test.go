package peers

import (
	"context"
	"encoding/binary"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/p2p"
	"gossipdex/internal/replica"
	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/wire"
)

// The ops of package replica that a faultyClient uses.
const opPropose, opPut = 1, 4

// faultyClient holds the key, and writes its requests to one server by hand.
type faultyClient struct {
	*lab
	host   *p2p.Host
	server string
}

func (l *lab) faultyClient(server string) faultyClient {
	key, err := p2p.ReadKey(l.path("net.key"))
	check(l, err)
	host, err := p2p.New(p2p.Config{Key: key, Join: []string{server}, Log: slog.New(slog.DiscardHandler)})
	check(l, err)
	l.Cleanup(func() { host.Close() })
	return faultyClient{l, host, server}
}

func indexService(name string) p2p.Protocol {
	return p2p.Protocol(fmt.Sprintf("/gossipdex/%s/%d/256-4", name, replica.Version))
}

func (f faultyClient) send(request []byte) (reply []byte, err error) {
	ctx, cancel := context.WithDeadline(context.Background(), f.deadline())
	defer cancel()
	return f.host.NewCaller(indexService("index"), replica.MaxFrame).Call(ctx, f.server, request)
}

// call gives the body of the reply, or the cause of a refusal.
func (f faultyClient) call(request []byte) (body *wire.Decoder, cause string) {
	reply, err := f.send(request)
	check(f, err)
	d := wire.NewDecoder(reply)
	if verdict := d.Uint(); verdict != 0 {
		return nil, fmt.Sprintf("verdict %d: %s", verdict, d.Bytes())
	}
	return d, ""
}

// begin opens a batch, and gives the state that has it.
func (f faultyClient) begin() *roster.State {
	d, cause := f.call(wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Uint(opPropose)
		roster.Begin{Publisher: "faulty", Token: 1}.Encode(e)
	})))
	if cause != "" {
		f.Fatal(cause)
	}
	view := replica.DecodeView(d)
	check(f, d.Finish())
	if len(view.Open) != 1 {
		f.Fatalf("%d batches are open", len(view.Open))
	}
	return view.State
}

// putSignature is the request that adds one to the open batch. Its checksum is off by some bits.
func putSignature(state *roster.State, coordinate float32, offBy uint32) []byte {
	batch := uint64(state.Open[0].ID)
	key := []byte{0, 0, byte(freecore.Signatures)}
	for _, field := range []uint64{1, 1, ^(batch<<1 | 1)} { // the list, the stamp, the version
		key = binary.BigEndian.AppendUint64(key, field)
	}
	payload := wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Raw([]byte{1, 0, 2, 8}) // one cell, and two coordinates
		e.Float32s(coordinate, coordinate)
		e.Raw([]byte{0, 0}) // no id, and no keyword
	}))
	checksum := uint32(xxh3.Hash(key)^xxh3.Hash(payload)>>32) ^ offBy
	entry := wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Raw(key)
		e.Bytes(binary.LittleEndian.AppendUint32(payload, checksum))
	}))
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Uint(opPut)
		state.Servers[0].ID.Encode(e)
		state.Snapshot().Encode(e)
		e.Uint(batch)
		e.Raw([]byte{0, 0, 1, 0}) // no top, no best effort, and one item for the first shard
		e.Bytes(entry)
	}))
}

func TestBadMessagesLeaveAServerAsItWas(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	c := l.newCluster(1)
	l.write("one.jsonl", `{"id": "a", "keywords": ["x"], "vector": [1.5, 2], "cells": [0]}`)
	c.publish("one.jsonl")
	want := c.query("--like one.jsonl --pairs --format csv")

	faulty := l.faultyClient(c.addresses[0])
	state := faulty.begin()
	sound := putSignature(state, 1, 0)
	for fault, request := range map[string][]byte{
		"limit":            sound[:len(sound)-3],
		"malformed record": putSignature(state, float32(math.NaN()), 0),
		"checksum":         putSignature(state, 1, 1),
	} {
		if _, cause := faulty.call(request); !strings.Contains(cause, fault) {
			t.Errorf("got %q, want %q", cause, fault)
		}
	}
	// The sound form is taken, so it was the faults that kept the others out. It is never committed.
	if _, cause := faulty.call(sound); cause != "" {
		t.Error(cause)
	}

	faulty.host.NewOutbox(indexService("replica")).Send(faulty.server, []byte("no message of a server"))
	c.servers[0].says("dropped a message")
	if _, err := faulty.send(make([]byte, replica.MaxFrame+1)); err == nil {
		t.Error("a request past the limit was answered")
	}
	c.servers[0].says("past the limit")
	l.wantSame("the answer", c.query("--like one.jsonl --pairs --format csv"), want)
}
