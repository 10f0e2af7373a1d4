package freecore

import "gossipdex/pkg/freecore/overlay"

// Peer stores its share of the publications and fragments, and serves searches from it. Serving
// changes nothing in the peer, so searches may run at the same time while nothing is published.
type Peer struct {
	shape Shape
	view  overlay.View
	store store
}

// NewPeer makes a peer that holds nothing.
func NewPeer(shape Shape, view overlay.View) *Peer {
	return &Peer{shape: shape, view: view, store: newStore()}
}

// Holdings is what the peer stores. The caller must not change it.
func (p *Peer) Holdings() Holdings { return p.store.Holdings }

// Restore gives the peer what it held before, and refuses malformed fragments.
func (p *Peer) Restore(held Holdings) error {
	for _, publication := range held.Publications {
		p.keep(publication)
	}
	for _, list := range held.Fragments {
		if err := p.store.restoreList(p.shape, list); err != nil {
			return err
		}
	}
	return nil
}

func (p *Peer) keep(publication Publication) {
	p.store.addPublication(p.shape.Filter(publication.Keywords), publication)
}

// Publish is Algorithm 1: it gives the envelopes that store a publication and index its fragments.
func (p *Peer) Publish(publication Publication) []overlay.Envelope {
	filter := p.shape.Filter(publication.Keywords)
	out := make([]overlay.Envelope, 0, 1+p.shape.Ranks())
	out = append(out, overlay.Envelope{To: filter.Key(), Message: putPublication(publication)})
	for rank, chunk := range p.shape.Chunks(filter) {
		out = append(out, overlay.Envelope{To: chunk.Key(), Message: putFragment{place{chunk, rank}, publication.Stamp}})
	}
	return out
}

// Handle takes an envelope that was routed to the peer, and gives those that it sends in turn.
// Replies are not for the peer but for the Search that asked.
func (p *Peer) Handle(delivered overlay.Envelope) []overlay.Envelope {
	switch m := delivered.Message.(type) {
	case putPublication:
		p.keep(Publication(m))
	case putFragment:
		p.store.addFragment(m)
	case *plan:
		return []overlay.Envelope{p.walk(m, p.view.Owned(delivered.To))}
	case scoreRequest:
		return []overlay.Envelope{{To: m.coordinator, Reply: true, Message: p.score(m)}}
	}
	return nil
}

// walk is one peer's turn in Algorithm 2.
func (p *Peer) walk(plan *plan, owned overlay.Arc) overlay.Envelope {
	plan.collect(&p.store, owned)
	if next, more := plan.advance(owned.Last); more {
		return overlay.Envelope{To: next, Message: plan}
	}
	return overlay.Envelope{To: plan.coordinator, Reply: true, Message: located(plan.container.reassemble(p.shape))}
}

// score is the holder's part of Algorithm 3.
func (p *Peer) score(request scoreRequest) scores {
	var reply scores
	for _, i := range p.store.byFilter[request.filter] {
		publication := p.store.Publications[i]
		reply.held++
		if score, fits := request.criteria.score(publication.Keywords); fits && score >= request.criteria.MinScore {
			reply.matches = append(reply.matches, Match{Stamp: publication.Stamp, ID: publication.ID, Score: score})
		}
	}
	return reply
}
