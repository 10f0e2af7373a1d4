package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/store"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Server keeps its part of an index.
type Server struct {
	// ForgetAbsent, set before Run, gives up once on the servers that are away, however many.
	ForgetAbsent bool
	// Nodes, set before Run, is about how many servers to wait for a moment at the start.
	Nodes int

	host   *p2p.Host
	store  *store.Store
	scheme freecore.Fast
	log    *slog.Logger
	ctx    context.Context
	stop   context.CancelFunc

	mutex      sync.Mutex
	membership membership
}

// The keys of a server's metadata in its store.
const rosterKey, addressesKey = "roster", "addresses"

// NewServer opens the store in a folder, which also keeps the peer's ID and where the others were.
func NewServer(c p2p.Config, folder string) (_ *Server, err error) {
	s := &Server{scheme: freecore.Fast{Shape: c.Key.Shape}, log: c.Log}
	s.store, err = store.Open(folder, fmt.Sprint(c.Key.Fingerprint(), serviceOf(c.Key.Shape)))
	if err != nil {
		return nil, err
	}
	err = errors.Join(s.store.Meta(store.Seed, &c.Seed), s.store.Meta(addressesKey, &c.Known), s.store.Meta(rosterKey, &s.membership.roster))
	if err == nil {
		s.host, err = p2p.New(c)
	}
	if err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.membership.self = positionOf(s.host.ID())
	s.host.Handle(serviceOf(c.Key.Shape), s.handle)
	if err := s.host.Start(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends Run.
func (s *Server) Close() error {
	s.stop()
	return errors.Join(s.host.Close(), s.store.Close())
}

// refresh brings the membership up to date with the routing table.
func (s *Server) refresh() membership {
	return s.updateMembership(func(now *membership) {
		*now = now.withLive(viewOf(append(s.host.Peers(serviceOf(s.scheme.Shape)), s.host.ID())))
	})
}

func (s *Server) updateMembership(change func(*membership)) membership {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(&s.membership)
	return s.membership
}

func (s *Server) handle(stream *p2p.Stream) error {
	frame, err := stream.Read(maxFrame, requestTimeout)
	if err == nil {
		err = s.answer(stream, wire.NewDecoder(frame))
	}
	if err == nil || s.ctx.Err() != nil {
		return err
	}
	if !errors.Is(err, errNotYet) {
		s.log.Warn("a request failed", "peer", p2p.Short(stream.Peer()), "cause", err)
	}
	if frame == nil { // the sender may be writing still
		return err
	}
	return reply(stream, err.Error(), noBody)
}

func (s *Server) answer(stream *p2p.Stream, d *wire.Decoder) error {
	switch o := op(d.Int(int(ops) - 1)); o {
	case opStatus:
		return s.serveStatus(stream)
	case opPull:
		return s.servePull(stream, d)
	case opCopy:
		list := decodeEntries(d, s.scheme)
		if err := d.Finish(); err != nil {
			return err
		}
		if err := s.merge(list); err != nil {
			return err
		}
		return reply(stream, "", noBody)
	default:
		jobs, err := s.decodeJobs(o, d)
		if err == nil {
			jobs, err = s.work(o, jobs)
		}
		if err != nil {
			return err
		}
		return reply(stream, "", func(e *wire.Encoder) { wire.EncodeList(e, jobs) })
	}
}

// job is an item of a client's request.
type job struct {
	envelope overlay.Envelope
	entry    store.Entry
	outcome
}

// outcome is a server's reply to an item.
type outcome struct {
	coverage coverage
	answer   []byte
}

func (o outcome) Encode(e *wire.Encoder) {
	e.Uint(uint64(o.coverage))
	e.Bytes(o.answer)
}

func decodeOutcome(d *wire.Decoder) outcome {
	return outcome{coverage(d.Int(int(complete))), d.Bytes()}
}

func (s *Server) decodeJobs(o op, d *wire.Decoder) (jobs []*job, err error) {
	for range d.Count(maxFrame, 8) {
		j := &job{envelope: overlay.Envelope{Class: overlay.Durable}}
		switch o {
		case opRead:
			j.envelope.To = overlay.DecodeKey(d)
		case opPut:
			j.entry = decodeEntry(d, s.scheme)
			j.envelope.To = j.entry.Key
		default:
			j.envelope = s.scheme.DecodeEnvelope(d)
		}
		if !d.Require(o != opPut || j.entry.Kind == directory, "the entry is not the directory's") {
			break
		}
		jobs = append(jobs, j)
	}
	return jobs, d.Finish()
}

// work gives the jobs that it has dealt with.
func (s *Server) work(o op, jobs []*job) ([]*job, error) {
	now := s.refresh()
	if o.writes() && !now.hasQuorum() {
		return nil, fmt.Errorf("%w: %d of the network's %d servers are out of reach", errNotYet, now.absent(), len(now.roster.Members))
	}
	var taken []*job
	for _, j := range jobs {
		j.coverage = now.coverageOf(j.envelope.To, j.envelope.Class)
		if j.coverage != notReady {
			taken = append(taken, j)
		}
		if !now.hasQuorum() {
			j.coverage = min(j.coverage, partial)
		}
	}
	switch {
	case len(taken) == 0:
		return jobs, nil
	case o.writes():
		return jobs, s.write(o, taken)
	}
	err := s.store.View(func(lists *store.Lists) (err error) {
		size := 0
		for i, j := range jobs {
			if size > frameBytes {
				jobs = jobs[:i]
				break
			}
			if j.coverage != notReady {
				j.answer, err = read(o, j.envelope, lists)
			}
			if err != nil {
				return err
			}
			size += len(j.answer)
		}
		return nil
	})
	return jobs, err
}

// read and apply use no addresses. Replies go back on a request's stream, the routing table is better
// than any hint, and without addresses all replicas of a record are equal.
func read(o op, delivered overlay.Envelope, lists *store.Lists) ([]byte, error) {
	if o == opRead {
		return wire.Marshal(entries(slices.Collect(lists.Entries(freecore.ListID{Kind: directory, Key: delivered.To})))), nil
	}
	out, err := freecore.Serve(delivered, overlay.NoView{}, lists)
	if err != nil {
		return nil, err
	}
	return wire.Marshal(out[0].Message), nil // Fast answers each request with one reply
}

func (s *Server) write(o op, jobs []*job) error {
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(a.envelope.To, b.envelope.To) })
	written, err := updateEach(s.store, jobs, func(lists *store.Lists, j *job) (err error) {
		if o == opPut {
			return lists.Put(j.entry)
		}
		j.answer, err = apply(j.envelope, lists)
		return err
	})
	if err != nil {
		return err
	}
	return s.replicate(written)
}

// updateEach makes a change for each item, in one transaction.
func updateEach[T any](s *store.Store, items []T, change func(*store.Lists, T) error) ([]store.Entry, error) {
	return s.Update(func(lists *store.Lists) error {
		for _, item := range items {
			if err := change(lists, item); err != nil {
				return err
			}
		}
		return nil
	})
}

// apply gives the envelopes that follow from a change, but for its copies: those go as the store's entries.
func apply(delivered overlay.Envelope, lists *store.Lists) ([]byte, error) {
	out, err := freecore.Apply(delivered, overlay.NoView{}, lists)
	out = slices.DeleteFunc(out, func(e overlay.Envelope) bool { return e.Route == overlay.Copy })
	return wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Uint(uint64(len(out)))
		for i := range out {
			out[i].Encode(e)
		}
	})), err
}
