package freecore

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// Stamp tells one publication from all others. Among equal scores, the lower stamp ranks first.
type Stamp uint64

// Stamps is a list as it is both stored and sent: each stamp's difference from the one before, as
// a varint. Differences wrap around, so any order can be written; a rising one is the shortest.
type Stamps []byte

// All yields the stamps in their order.
func (s Stamps) All() iter.Seq[Stamp] {
	return func(yield func(Stamp) bool) {
		var stamp Stamp
		shift := 0
		for _, b := range s {
			stamp += Stamp(b&0x7f) << (shift & 63)
			if b >= 0x80 {
				shift += 7
				continue
			}
			if !yield(stamp) {
				return
			}
			shift = 0
		}
	}
}

// with appends a stamp to a list that ends in last, or to an empty one if last is 0.
func (s Stamps) with(stamp, last Stamp) Stamps { return binary.AppendUvarint(s, uint64(stamp-last)) }

// NewStamps writes a list.
func NewStamps(stamps []Stamp) Stamps {
	var list Stamps
	var last Stamp
	for _, stamp := range stamps {
		list = list.with(stamp, last)
		last = stamp
	}
	return list
}

// stampSet numbers a set of stamps from 0. A walk asks it about most of the stamps in the network
// and finds few, so a lookup is made to fail on its first slot.
type stampSet struct {
	members []Stamp
	slots   []int32 // open addressing: 1 + a position in members, or 0
	shift   int
}

func newStampSet(members []Stamp) *stampSet {
	slices.Sort(members)
	members = slices.Compact(members)
	slotBits := max(bits.Len(uint(len(members)))+3, 10)
	s := &stampSet{members: members, slots: make([]int32, 1<<slotBits), shift: 64 - slotBits}
	for i, stamp := range members {
		s.slots[s.slot(stamp)] = int32(i + 1)
	}
	return s
}

// slot is where stamp is, or else where it would go.
func (s *stampSet) slot(stamp Stamp) int {
	const goldenRatio = 0x9e3779b97f4a7c15
	i := int(stamp * goldenRatio >> (s.shift & 63))
	for s.slots[i] != 0 && s.members[s.slots[i]-1] != stamp {
		i = (i + 1) & (len(s.slots) - 1)
	}
	return i
}

// position is the stamp's place in members, or -1.
func (s *stampSet) position(stamp Stamp) int { return int(s.slots[s.slot(stamp)]) - 1 }

// keep appends to dst, which is empty, the members among list.
func (s *stampSet) keep(dst, list Stamps) Stamps {
	var last Stamp
	for stamp := range list.All() {
		if s.position(stamp) >= 0 {
			dst = dst.with(stamp, last)
			last = stamp
		}
	}
	return dst
}
