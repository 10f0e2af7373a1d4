package freecore

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
)

func TestTheFirstRankHoldsTheHighBits(t *testing.T) {
	const filter = Filter("\x12\x34\x56\x78\x9a\xbc\xde\xf0" + "\x00\x00\x00\x00\x00\x00\x00\x07")
	for chunkBits, first := range map[int]Chunk{4: 0x1, 8: 0x12, 16: 0x1234, 32: 0x12345678, 64: 0x123456789abcdef0} {
		shape := Shape{BloomBits: 128, ChunkBits: chunkBits, Hashes: 1}
		chunks := shape.Chunks(filter)
		if chunks[0] != first || chunks[len(chunks)-1] != 7 || shape.join(chunks) != filter {
			t.Errorf("%d bits: %x", chunkBits, chunks)
		}
	}
}

func TestStampsKeepAnyOrder(t *testing.T) {
	want := []Stamp{0, 5, 300, 2, math.MaxUint64, 1 << 40, 1 << 40}
	if got := slices.Collect(NewStamps(want).All()); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The arcs lie around zero, where they wrap, and are short enough to check key by key.
func TestVisitedAgreesWithASetOfKeys(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	nearZero := func() overlay.Key { return overlay.Key(rng.IntN(60) - 30) }
	for range 200 {
		var v visited
		keys := map[overlay.Key]bool{}
		for range 15 {
			first, length := nearZero(), overlay.Key(1+rng.IntN(5))
			v = v.with(overlay.Arc{First: first, Last: first + length - 1})
			for i := range length {
				keys[first+i] = true
			}
			from := nearZero()
			want := from
			for keys[want] {
				want++
			}
			if got, found := v.nextGap(from); !found || got != want {
				t.Fatalf("%x: the gap after %x is %x, want %x", v, from, got, want)
			}
		}
		if _, found := v.with(overlay.Arc{First: 9, Last: 8}).nextGap(nearZero()); found {
			t.Fatal("the whole ring has a gap")
		}
	}
}

func TestPruningDropsWhatCannotBeCompleted(t *testing.T) {
	var c container
	c.add(fragmentList{Rank: 0, Stamps: Stamps{1, 1}})    // stamps 1 and 2
	c.add(fragmentList{Rank: 1, Stamps: Stamps{2, 1, 1}}) // 2, 3 and 4
	c.prune([]int{0})
	c.add(fragmentList{Rank: 2, Stamps: Stamps{1, 2}}) // 1 and 3
	for rank, want := range [][]Stamp{{1, 2}, {2}, {1}} {
		if got := c.stampsAt(rank); !slices.Equal(got, want) {
			t.Errorf("rank %d keeps %v, want %v", rank, got, want)
		}
	}
	if c.prune([]int{1, 2}); !c.exhausted() || len(c.encoded) > 0 {
		t.Errorf("no stamp has all three ranks, but %v remain", c.candidates.members)
	}
}

func TestFiltersFitTheDescriptions(t *testing.T) {
	for length, want := range map[int]Shape{0: {BloomBits: 128, Hashes: 7}, 22: {BloomBits: 256, Hashes: 5}, 5000: {BloomBits: 4096, Hashes: 1}} {
		descriptions := append(slices.Repeat([]keywords.Set{make(keywords.Set, length)}, 50), make(keywords.Set, 9999))
		if got := (Shape{}).FittedTo(descriptions); got != want {
			t.Errorf("%d keywords: got %+v, want %+v", length, got, want)
		}
		if got := DefaultShape.FittedTo(descriptions); got != DefaultShape {
			t.Errorf("a given shape became %+v", got)
		}
	}
}
