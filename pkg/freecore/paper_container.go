package freecore

import (
	"encoding/binary"
	"iter"
	"slices"

	"gossipdex/pkg/wire"
)

// fragmentList is the fragments that have one chunk at one rank.
type fragmentList struct {
	Chunk  Chunk
	Rank   int
	Stamps Stamps
}

// container is the fragments that a walk has collected. It can reach a fifth of the whole index
// and passes through hundreds of peers, so it stays in its wire form, which a peer only appends to.
type container struct {
	encoded []byte // for each list: rank, chunk and the length of its stamps, as varints, then the stamps
	// candidates is the stamps that had a fragment in every finished step, and nil before the
	// first ends. It follows from the fragments, so it is not sent.
	candidates *stampSet
	scratch    Stamps
}

// add collects those of a list's fragments that can still be completed.
func (c *container) add(list fragmentList) {
	stamps := list.Stamps
	if c.candidates != nil {
		c.scratch = c.candidates.keep(c.scratch[:0], stamps)
		stamps = c.scratch
	}
	if len(stamps) == 0 {
		return
	}
	for _, field := range [...]uint64{uint64(list.Rank), uint64(list.Chunk), uint64(len(stamps))} {
		c.encoded = binary.AppendUvarint(c.encoded, field)
	}
	c.encoded = append(c.encoded, stamps...)
}

func (c *container) lists() iter.Seq[fragmentList] {
	encoded := c.encoded
	return func(yield func(fragmentList) bool) {
		for d := wire.NewDecoder(encoded); d.Len() > 0; {
			if !yield(fragmentList{Rank: int(d.Uint()), Chunk: Chunk(d.Uint()), Stamps: d.Bytes()}) {
				return
			}
		}
	}
}

// prune drops every stamp that lacks a fragment at one of these ranks, whose steps are finished.
func (c *container) prune(ranks []int) {
	if c.candidates == nil {
		c.candidates = newStampSet(c.stampsAt(ranks[0]))
	}
	found := make([]int, len(c.candidates.members))
	for list := range c.lists() {
		if !slices.Contains(ranks, list.Rank) {
			continue
		}
		for stamp := range list.Stamps.All() {
			if i := c.candidates.position(stamp); i >= 0 {
				found[i]++
			}
		}
	}
	var survivors []Stamp
	for i, stamp := range c.candidates.members {
		if found[i] >= len(ranks) {
			survivors = append(survivors, stamp)
		}
	}
	collected := c.lists()
	c.encoded = make([]byte, 0, len(c.encoded))
	c.candidates = newStampSet(survivors)
	for list := range collected {
		c.add(list)
	}
}

func (c *container) stampsAt(rank int) []Stamp {
	var stamps []Stamp
	for list := range c.lists() {
		if list.Rank == rank {
			stamps = slices.AppendSeq(stamps, list.Stamps.All())
		}
	}
	return stamps
}

// exhausted reports whether pruning has left no stamp that could be completed.
func (c *container) exhausted() bool { return c.candidates != nil && len(c.candidates.members) == 0 }

// reassemble gives the distinct filters of the candidates, once the walk has ended.
func (c *container) reassemble(shape Shape) []Filter {
	ranks := shape.Ranks()
	chunks := make([]Chunk, len(c.candidates.members)*ranks)
	for list := range c.lists() {
		for stamp := range list.Stamps.All() {
			chunks[c.candidates.position(stamp)*ranks+list.Rank] = list.Chunk
		}
	}
	filters := make([]Filter, 0, len(c.candidates.members))
	for ofOneStamp := range slices.Chunk(chunks, ranks) {
		filters = append(filters, shape.join(ofOneStamp))
	}
	slices.Sort(filters)
	return slices.Compact(filters)
}
