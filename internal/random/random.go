// Package random derives independent random streams from one seed.
package random

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"
)

// New returns the stream for one purpose and one index, such as a node's number. Streams do not
// depend on the order in which they are made or used.
func New(seed uint64, purpose string, index int) *rand.Rand {
	state := xxh3.HashString128Seed(purpose, xxh3.HashStringSeed(purpose, seed)+uint64(index))
	return rand.New(rand.NewPCG(state.Hi, state.Lo))
}
