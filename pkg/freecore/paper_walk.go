package freecore

import (
	"cmp"
	"math/bits"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore/overlay"
)

// maxListedZeros bounds the values that a step lists to about a thousand. With more, they lie so
// close together that going from each peer to the next costs no more than routing to them.
const maxListedZeros = 10

// walk is the state of Algorithm 2, which travels from peer to peer. A peer is visited once, and
// gives its matching fragments of every rank, so later steps find most of their peers visited.
type walk struct {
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

// newWalk starts a walk, and gives the key of its first peer.
func newWalk(shape Shape, filter Filter, coordinator overlay.Key) (*walk, overlay.Key) {
	w := &walk{coordinator: coordinator, filter: filter, shape: shape, chunks: shape.Chunks(filter)}
	w.steps = batch.Range(len(w.chunks))
	slices.SortStableFunc(w.steps, func(a, b int) int { return fullestFirst(w.chunks[a], w.chunks[b]) })
	w.targets = matchingKeys(shape, w.current())
	return w, w.current().Key()
}

func fullestFirst(a, b Chunk) int {
	return cmp.Compare(bits.OnesCount64(uint64(b)), bits.OnesCount64(uint64(a)))
}

func (w *walk) current() Chunk { return w.chunks[w.steps[w.finished]] }

// Serve is one peer's turn in Algorithm 2.
func (w *walk) Serve(at Receiver) ([]overlay.Envelope, error) {
	owned := at.View.Owned(at.Key)
	if err := at.Lists.Scan(Chunks, owned, w.collect); err != nil {
		return nil, err
	}
	w.visited = w.visited.with(owned)
	if next, more := w.advance(owned.Last); more {
		return []overlay.Envelope{{To: next, Message: w}}, nil
	}
	return ReplyTo(w.coordinator, located(w.container.reassemble(w.shape))), nil
}

// collect takes a list's fragments if they match.
func (w *walk) collect(list List) error {
	if int(list.Rank) >= len(w.chunks) {
		return ErrMalformed
	}
	if list.Chunk.matches(w.chunks[list.Rank]) {
		w.container.add(fragmentList{Chunk: list.Chunk, Rank: int(list.Rank), Stamps: Stamps(list.Records)})
	}
	return nil
}

// advance gives a key of the next peer to visit, or false at the end of the walk.
func (w *walk) advance(here overlay.Key) (overlay.Key, bool) {
	if key, found := w.nearest(here); found {
		return key, true
	}
	first := w.finished
	key, found := w.nextStep(here)
	w.container.prune(w.steps[first:w.finished])
	return key, found && !w.container.exhausted()
}

// nextStep finishes steps until it comes to one with an unvisited peer: the owner of the step's
// own chunk if possible, as in the paper.
func (w *walk) nextStep(here overlay.Key) (overlay.Key, bool) {
	for {
		previous := w.current()
		w.finished++
		if w.finished == len(w.steps) {
			return 0, false
		}
		if w.current() == previous {
			continue
		}
		w.targets = matchingKeys(w.shape, w.current())
		if key := w.current().Key(); !w.visited.contains(key) {
			return key, true
		}
		if key, found := w.nearest(here); found {
			return key, true
		}
	}
}

// nearest is the first key clockwise whose owner is unvisited and may hold a match of the current chunk.
func (w *walk) nearest(here overlay.Key) (overlay.Key, bool) {
	if w.targets == nil {
		return w.visited.nextGap(here)
	}
	return w.visited.nextOf(w.targets, here)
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
