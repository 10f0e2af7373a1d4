package random

import (
	"iter"
	"math"
	"math/rand/v2"
)

// Reservoir draws evenly from items that stream past, by Li's algorithm L (1994). Which ones it
// ends with depends only on its size, its seed and the number of items.
type Reservoir struct {
	size int
	rng  *rand.Rand
	// seen is the number of items so far, and next the place of the next one to take.
	seen, next int
	// chance is that of an item to be taken, once all slots are full.
	chance float64
}

// NewReservoir starts one of so many slots.
func NewReservoir(size int, seed uint64) *Reservoir {
	return &Reservoir{size: size, rng: New(seed, "reservoir", 0), chance: 1}
}

// Seen is the number of items that were offered.
func (r *Reservoir) Seen() int { return r.seen }

// Offer yields which of the next items to take, each with the slot to put it in. The slots first fill up in order.
func (r *Reservoir) Offer(count int) iter.Seq2[int, int] {
	first := r.seen
	r.seen += count
	return func(yield func(item, slot int) bool) {
		for r.size > 0 && r.next < r.seen {
			item, slot := r.next-first, r.next
			if slot >= r.size {
				slot = r.rng.IntN(r.size)
			}
			r.next++
			if r.next >= r.size {
				r.chance *= math.Exp(-r.rng.ExpFloat64() / float64(r.size))
				r.next += int(r.rng.ExpFloat64() / -math.Log1p(-r.chance))
			}
			if !yield(item, slot) {
				return
			}
		}
	}
}
