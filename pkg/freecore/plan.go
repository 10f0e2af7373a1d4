package freecore

import (
	"cmp"
	"math/bits"
	"slices"

	"gossipdex/pkg/freecore/overlay"
)

// maxListedZeros bounds the values that a step lists to about a thousand. With more, they lie so
// close together that going from each peer to the next costs no more than routing to them.
const maxListedZeros = 10

// plan is the state of Algorithm 2, which travels from peer to peer. A peer is visited once, and
// gives its matching fragments of every rank, so later steps find most of their peers visited.
type plan struct {
	coordinator overlay.Key
	filter      Filter
	finished    int // the number of finished steps
	visited     visited
	container   container

	// These follow from the fields above, so they are not sent.
	shape   Shape
	chunks  []Chunk       // the query's, by rank
	steps   []int         // ranks, fullest chunk first
	targets []overlay.Key // sorted keys of the values that match the current chunk; nil if too many to list
}

// newPlan starts a walk, and gives the key of its first peer.
func newPlan(shape Shape, filter Filter, coordinator overlay.Key) (*plan, overlay.Key) {
	p := &plan{coordinator: coordinator, filter: filter, shape: shape, chunks: shape.Chunks(filter)}
	for rank := range p.chunks {
		p.steps = append(p.steps, rank)
	}
	slices.SortStableFunc(p.steps, func(a, b int) int { return fullestFirst(p.chunks[a], p.chunks[b]) })
	p.targets = matchingKeys(shape, p.current())
	return p, p.current().Key()
}

func fullestFirst(a, b Chunk) int {
	return cmp.Compare(bits.OnesCount64(uint64(b)), bits.OnesCount64(uint64(a)))
}

func (p *plan) current() Chunk { return p.chunks[p.steps[p.finished]] }

// Serve is one peer's turn in Algorithm 2.
func (p *plan) Serve(at Site) ([]overlay.Envelope, error) {
	owned := at.View.Owned(at.Key)
	if err := at.Lists.Scan(Chunks, owned, p.collect); err != nil {
		return nil, err
	}
	p.visited = p.visited.with(owned)
	if next, more := p.advance(owned.Last); more {
		return []overlay.Envelope{{To: next, Message: p}}, nil
	}
	return ReplyTo(p.coordinator, located(p.container.reassemble(p.shape))), nil
}

// collect takes a list's fragments if they match.
func (p *plan) collect(list List) error {
	if int(list.Rank) >= len(p.chunks) {
		return ErrMalformed
	}
	if list.Chunk.matches(p.chunks[list.Rank]) {
		p.container.add(fragmentList{Chunk: list.Chunk, Rank: int(list.Rank), Stamps: Stamps(list.Records)})
	}
	return nil
}

// advance gives a key of the next peer to visit, or false at the end of the walk.
func (p *plan) advance(here overlay.Key) (overlay.Key, bool) {
	if key, found := p.nearest(here); found {
		return key, true
	}
	first := p.finished
	key, found := p.nextStep(here)
	p.container.prune(p.steps[first:p.finished])
	return key, found && !p.container.hopeless()
}

// nextStep finishes steps until it comes to one with an unvisited peer: the owner of the step's
// own chunk if possible, as in the paper.
func (p *plan) nextStep(here overlay.Key) (overlay.Key, bool) {
	for {
		previous := p.current()
		if p.finished++; p.finished == len(p.steps) {
			return 0, false
		}
		if p.current() == previous {
			continue
		}
		p.targets = matchingKeys(p.shape, p.current())
		if key := p.current().Key(); !p.visited.contains(key) {
			return key, true
		}
		if key, found := p.nearest(here); found {
			return key, true
		}
	}
}

// nearest is the first key clockwise whose owner is unvisited and may hold a match of the current chunk.
func (p *plan) nearest(here overlay.Key) (overlay.Key, bool) {
	if p.targets == nil {
		return p.visited.nextGap(here)
	}
	return p.visited.nextOf(p.targets, here)
}

// matchingKeys is the sorted keys of the paper's matched(chunk), or nil if they are too many.
func matchingKeys(shape Shape, chunk Chunk) []overlay.Key {
	free := shape.fullChunk() &^ chunk
	zeros := bits.OnesCount64(uint64(free))
	if zeros > maxListedZeros {
		return nil
	}
	keys := make([]overlay.Key, 1<<zeros)
	extra := free
	for i := range keys {
		keys[i] = (chunk | extra).Key()
		extra = (extra - 1) & free // the next smaller subset of free
	}
	slices.Sort(keys)
	return keys
}
