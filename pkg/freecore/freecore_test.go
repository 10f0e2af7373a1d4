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
	var list Stamps
	var last Stamp
	for _, stamp := range want {
		list, last = list.with(stamp, last), stamp
	}
	if got := slices.Collect(list.All()); !slices.Equal(got, want) {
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
	c.add(FragmentList{Rank: 0, Stamps: Stamps{1, 1}})    // stamps 1 and 2
	c.add(FragmentList{Rank: 1, Stamps: Stamps{2, 1, 1}}) // 2, 3 and 4
	c.prune([]int{0})
	c.add(FragmentList{Rank: 2, Stamps: Stamps{1, 2}}) // 1 and 3
	for rank, want := range [][]Stamp{{1, 2}, {2}, {1}} {
		if got := c.stampsAt(rank); !slices.Equal(got, want) {
			t.Errorf("rank %d keeps %v, want %v", rank, got, want)
		}
	}
	if c.prune([]int{1, 2}); !c.hopeless() || len(c.encoded) > 0 {
		t.Errorf("no stamp has all three ranks, but %v remain", c.candidates.members)
	}
}

// sixteenth is one of sixteen equal peers, in an overlay without routing.
type sixteenth overlay.Key

func ownerOf(key overlay.Key) sixteenth { return sixteenth(key >> 60) }

func (s sixteenth) Address() overlay.Key { return overlay.Key(s) << 60 }

func (s sixteenth) Owned(overlay.Key) overlay.Arc {
	return overlay.Arc{First: s.Address(), Last: s.Address() + 1<<60 - 1}
}

func TestAWalkStartsAtTheFullestChunkAndVisitsEachPeerOnce(t *testing.T) {
	var peers [16]*Peer
	for i := range peers {
		peers[i] = NewPeer(DefaultShape, sixteenth(i))
	}
	deliver := func(e overlay.Envelope) []overlay.Envelope { return peers[ownerOf(e.To)].Handle(e) }
	words := keywords.NewSet([]string{"bloom", "filter", "fragment", "rank", "stamp", "peer"})
	for _, e := range peers[0].Publish(Publication{ID: "paper", Keywords: words}) {
		deliver(e)
	}

	search, out, err := peers[1].Search(Query{Criteria: Criteria{Keywords: words}})
	if err != nil {
		t.Fatal(err)
	}
	fullest := slices.MinFunc(DefaultShape.Chunks(DefaultShape.Filter(words)), fullestFirst)
	if out[0].To != fullest.Key() {
		t.Errorf("the walk does not start at the owner of %08b", fullest)
	}
	seen := map[sixteenth]bool{}
	for ; !out[0].Reply; out = deliver(out[0]) {
		if seen[ownerOf(out[0].To)] {
			t.Fatalf("peer %d is visited twice", ownerOf(out[0].To))
		}
		seen[ownerOf(out[0].To)] = true
	}

	requests := search.Handle(out[0])
	if search.Answer().Complete {
		t.Error("the answer is complete before the holder has replied")
	}
	search.Handle(deliver(requests[0])[0])
	if answer := search.Answer(); !answer.Complete || !slices.Equal(answer.Matches, []Match{{ID: "paper", Score: 1}}) {
		t.Errorf("got %+v", answer)
	}
}
