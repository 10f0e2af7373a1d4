package replica

import (
	"bytes"
	"cmp"
	"errors"

	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Answer takes a client's request. It calls reply once, now or in a later event.
func (s *Server) Answer(request []byte, reply func([]byte)) {
	if err := s.answer(wire.NewDecoder(request), reply); err != nil {
		reply(refusal(err))
	}
	s.flush()
}

// answer replies unless it returns an error.
func (s *Server) answer(d *wire.Decoder, reply func([]byte)) error {
	o := op(d.Int(int(ops) - 1))
	var note roster.Note
	var h header
	var items []item
	var share shareRequest
	switch {
	case o == opShare:
		share = decodeShareRequest(d)
	case o == opPropose:
		note = roster.DecodeNote(d)
	case o >= opPut:
		h = decodeHeader(d)
		items = wire.DecodeList(d, MaxFrame, 2, decodeItem)
	}
	switch err := d.Finish(); {
	case err != nil:
		s.Log.Warn("dropped a request", "cause", err)
		return err
	case o == opHealth:
		reply(success(s.health()))
		return nil
	case o == opShare:
		return s.answerShare(share, reply)
	case s.state == nil:
		return cmp.Or(s.trouble, errStarting)
	case o < opPut:
		s.awaitView(note, reply)
		return nil
	}
	if err := s.admit(o, h, items); err != nil {
		return err
	}
	s.sweeper.keepFor(h.snapshot, s.now)
	if o == opPut || o == opAwait {
		return s.put(h.batch, items, reply)
	}
	return s.startReading(o, h, items, reply)
}

// admit says why this server cannot vouch for its answer to a request, if it cannot.
func (s *Server) admit(o op, h header, items []item) error {
	switch ours, theirs := s.network, h.snapshot.Network; {
	case s.isUnfit() || s.trouble != nil && !h.isBestEffort:
		return s.trouble
	case h.server != s.id || theirs.ID != ours.ID:
		return errStranger
	case theirs.Generation < ours.Generation:
		return errExpired
	case h.isBestEffort && o != opAwait:
	case theirs != ours || !s.IsAdmitted() || h.snapshot.Aborts > uint64(len(s.state.Aborted)):
		return errNotListed
	case o == opAwait && h.snapshot.Index > s.state.Index, o == opPut && uint64(h.batch) > s.state.Index:
		return errNotListed
	}
	if o == opPut && (!s.IsAdmitted() || !s.state.IsOpen(h.batch)) {
		return errExpired
	}
	for _, it := range items {
		switch {
		case o == opPut || o == opAwait:
		case it.shard >= s.state.Shards() || !s.state.Holds(s.id, it.shard):
			return errNotHolder
		case o >= opGet && !bytes.HasPrefix(it.body, shardPrefix(it.shard)):
			return errOutsideShard
		case !h.isBestEffort && h.snapshot.Commits < s.shards[it.shard].floor:
			return errExpired
		}
	}
	return nil
}

func (s *Server) put(batch roster.BatchID, items []item, reply func([]byte)) error {
	var entries []entry
	for _, it := range items {
		d := wire.NewDecoder(it.body)
		for d.Len() > 0 {
			e := decodeEntry(d)
			if d.Err() != nil || e.key.batch() != batch || e.check(s.Scheme) != nil {
				return cmp.Or(d.Err(), errMalformed)
			}
			entries = append(entries, e)
		}
	}
	if len(entries) > 0 && !s.store(entries) {
		return s.trouble
	}
	reply(success(answers{s.mark, make([][]byte, len(items))}))
	return nil
}

// answers is the body of a reply to items.
type answers struct {
	mark uint64
	list [][]byte
}

func (a answers) Encode(e *wire.Encoder) {
	e.Uint(a.mark)
	e.Uint(uint64(len(a.list)))
	for _, answer := range a.list {
		e.Bytes(answer)
	}
}

// startReading has the items answered outside the server, from the disk as it is now.
func (s *Server) startReading(o op, h header, items []item, reply func([]byte)) error {
	cursor, err := s.Disk.Cursor()
	if err != nil {
		s.fail(err)
		return err
	}
	job := reading{op: o, top: h.top, scheme: s.Scheme, sizes: s.Sizes}
	job.reader = &reader{cursor: cursor, state: s.state, snapshot: h.snapshot, own: h.batch}
	var frame []byte
	var damage error
	run := s.run
	s.Port.Work(func() {
		list, err := job.answerAll(items)
		damage = job.close()
		if err = cmp.Or(damage, err); err != nil {
			frame = refusal(err)
		} else {
			frame = success(answers{list: list})
		}
	}, func() {
		if damage != nil && run == s.run {
			s.fail(damage)
		}
		reply(frame)
	})
	return nil
}

// reading is the work of one request that changes nothing.
type reading struct {
	*reader
	op     op
	top    int
	scheme freecore.Fast
	sizes  Sizes
}

func (r reading) answerAll(items []item) (list [][]byte, err error) {
	answer := r.serve
	switch r.op {
	case opPlan:
		p := newPlanner(r.reader)
		answer = func(d *wire.Decoder) (wire.Func, error) { return r.plan(p, d) }
	case opGet:
		answer = r.get
	case opScan:
		answer = r.scan
	}
	for size := 0; len(list) < len(items) && size < r.sizes.Frame; {
		body, err := answer(wire.NewDecoder(items[len(list)].body))
		if err != nil {
			return nil, err
		}
		encoded := wire.Marshal(body)
		list = append(list, encoded)
		size += len(encoded)
	}
	return list, nil
}

func (r reading) serve(d *wire.Decoder) (wire.Func, error) {
	r.from, r.rest = freecore.Stamp(d.Uint()), 0
	r.pageBytes = r.sizes.Page
	if r.top > 0 { // little of what is read will be sent
		r.pageBytes *= 32
	}
	request := r.scheme.DecodeEnvelope(d)
	if err := d.Finish(); err != nil {
		return nil, err
	}
	out, err := freecore.Serve(request, overlay.NoView{}, r.reader)
	if err != nil {
		return nil, err
	}
	reply := out[0].Message // Fast answers each request with one reply
	omitted := 0
	if scores, isScores := reply.(freecore.Scores); isScores {
		best := scores.Best(r.top)
		reply, omitted = best, len(scores.Matches)-len(best.Matches)
	}
	return func(e *wire.Encoder) {
		e.Uint(uint64(r.rest))
		e.Uint(uint64(omitted))
		reply.Encode(e)
	}, nil
}

func (r reading) plan(p *planner, d *wire.Decoder) (wire.Func, error) {
	changes := decodeEnvelopes(d, r.scheme)
	if err := d.Finish(); err != nil {
		return nil, err
	}
	entries, next, err := p.plan(changes)
	return func(e *wire.Encoder) {
		wire.EncodeList(e, entries)
		envelopes(next).Encode(e)
	}, err
}

type envelopes []overlay.Envelope

func (list envelopes) Encode(e *wire.Encoder) {
	e.Uint(uint64(len(list)))
	for i := range list {
		list[i].Encode(e)
	}
}

func decodeEnvelopes(d *wire.Decoder, scheme freecore.Fast) []overlay.Envelope {
	return wire.DecodeList(d, MaxFrame, 10, scheme.DecodeEnvelope)
}

func (r reading) get(d *wire.Decoder) (wire.Func, error) {
	record := d.Raw(recordBytes)
	if err := d.Finish(); err != nil {
		return nil, err
	}
	payload, _ := r.reader.get(record)
	return func(e *wire.Encoder) { e.Raw(payload) }, nil
}

var errOutsideShard = errors.New("the key is not in its shard")

func (r reading) scan(d *wire.Decoder) (wire.Func, error) {
	from := d.Raw(recordBytes)
	length := d.Int(recordBytes)
	if err := d.Finish(); err != nil {
		return nil, err
	}
	prefix := from[:max(length, kindBytes)]
	var next key
	var fields [][]byte
	size := 0
	for e := range r.records(prefix, from) {
		if size >= r.sizes.Page {
			next = bytes.Clone(e.key[:recordBytes])
			break
		}
		fields = append(fields, bytes.Clone(wire.NewDecoder(e.payload()).Bytes()))
		size += e.size()
	}
	return func(e *wire.Encoder) {
		e.Bytes(next)
		for _, field := range fields {
			e.Bytes(field)
		}
	}, nil
}
