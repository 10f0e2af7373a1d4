package freecore

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// lonePeer holds every key, and passes each message through its bytes. Like a real server, it has no view of a ring.
type lonePeer struct {
	testing.TB
	scheme Fast
	store  MemoryStore
	sent   [][]byte
}

func (p *lonePeer) carry(m wire.Message, decode func(*wire.Decoder) wire.Message) wire.Message {
	data := wire.Marshal(m)
	cut, whole := wire.NewDecoder(data[:len(data)-1]), wire.NewDecoder(data)
	decode(cut)
	decoded := decode(whole)
	if err := whole.Finish(); err != nil || cut.Finish() == nil || !bytes.Equal(wire.Marshal(decoded), data) {
		p.Fatalf("%x does not survive the wire, or survives a cut: %v", data, err)
	}
	return decoded
}

func (p *lonePeer) receive(e overlay.Envelope) overlay.Envelope {
	p.sent = append(p.sent, wire.Marshal(&e))
	return *p.carry(&e, func(d *wire.Decoder) wire.Message { return new(p.scheme.DecodeEnvelope(d)) }).(*overlay.Envelope)
}

func (p *lonePeer) apply(envelopes []overlay.Envelope) {
	for _, e := range envelopes {
		if e.Route == overlay.Copy {
			if edit := e.Message.(*Edit); edit.Op != Remove && p.scheme.CheckRecord(edit.Kind, edit.Payload) != nil {
				p.Fatalf("refused %v", edit)
			}
			continue
		}
		out, err := Apply(p.receive(e), overlay.NoView{}, &p.store)
		if err != nil {
			p.Fatal(err)
		}
		p.apply(out)
	}
}

func (p *lonePeer) ask(q Query) (ids []string) {
	s, waiting, err := NewSearch(p.scheme, q, 0)
	for lists := p.store.Snapshot(); len(waiting) > 0 && err == nil; waiting = waiting[1:] {
		var out []overlay.Envelope
		if out, err = Serve(p.receive(waiting[0]), overlay.NoView{}, lists); err == nil {
			reply := p.carry(out[0].Message, func(d *wire.Decoder) wire.Message { return DecodeReply(d, waiting[0].Message) })
			waiting = append(waiting, s.Handle(reply)...)
		}
	}
	if err != nil {
		p.Fatal(err)
	}
	for _, match := range s.Answer().Matches {
		ids = append(ids, match.ID)
	}
	return ids
}

func signed(i int) Publication {
	s := &Signature{Space: "test", Cells: []uint32{0}, Vector: vec.Matrix{Dim: 2, Floats: []float32{float32(i), 0.5}}}
	return Publication{Stamp: Stamp(i), ID: fmt.Sprint(i), Keywords: keywords.Set{"a", "b"}, Signature: s}
}

// exercised has overflowing lists, from which the first publication was removed after it was added twice.
func exercised(t testing.TB) *lonePeer {
	p := &lonePeer{TB: t, scheme: Fast{DefaultShape}}
	var want []string
	for i := range pageSize + 20 {
		p.apply(Publish(p.scheme, signed(i), Add))
		want = append(want, fmt.Sprint(i))
	}
	p.apply(Publish(p.scheme, signed(0), Add))
	p.apply(Publish(p.scheme, signed(0), Remove))
	for _, q := range []Query{
		{Criteria: Criteria{Keywords: keywords.Set{"a"}, Conditions: Conditions{MinScore: 0.5}}},
		{Criteria: Criteria{Keywords: keywords.Set{"a"}}, Top: 1000},
		{Criteria: Criteria{Any: keywords.Set{"a", "b", "c d"}, Not: keywords.Set{"e"}}.ForText()},
		{Criteria: Criteria{Any: keywords.Set{"a", "b"}}, Like: &Like{Signature: *signed(0).Signature, Metric: search.L2}},
		{Like: &Like{Signature: *signed(0).Signature, Metric: search.L2, Probes: 2, MinScore: new(-1e9)}},
	} {
		if got := p.ask(q); !slices.Equal(got, want[1:]) {
			t.Fatalf("%+v: got %v", q, got)
		}
	}
	return p
}

func TestMessagesSurviveTheWire(t *testing.T) { exercised(t) }

// FuzzEnvelopes wants no panic from an envelope that passes the checks, and no bad record in the store.
func FuzzEnvelopes(f *testing.F) {
	p := exercised(f)
	lengths := map[int]bool{}
	for _, data := range p.sent {
		if !lengths[len(data)] {
			lengths[len(data)] = true
			f.Add(data)
		}
	}
	lists := p.store.Snapshot()
	f.Fuzz(func(t *testing.T, data []byte) {
		d := wire.NewDecoder(data)
		e := p.scheme.DecodeEnvelope(d)
		if d.Finish() != nil {
			return
		}
		if _, isChange := e.Message.(Change); isChange {
			(&lonePeer{TB: t, scheme: p.scheme}).apply([]overlay.Envelope{e})
		} else {
			_, _ = Serve(e, overlay.NoView{}, lists) // it may refuse
		}
	})
}
