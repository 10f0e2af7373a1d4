package store

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *Store {
	s, err := Open(t.TempDir(), "test")
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func dump(t *testing.T, s *Store) (all []string) {
	check(t, s.Each(func(e Entry) { all = append(all, fmt.Sprint(e)) }, func() error { return nil }))
	return all
}

func TestListsEqualMemoryAndReplicasMergeInAnyOrder(t *testing.T) {
	rng, first := rand.New(rand.NewPCG(1, 2)), open(t)
	var edits []*freecore.Edit
	for stamp := range freecore.Stamp(400) {
		listID := freecore.ListID{Kind: freecore.Kind(rng.IntN(2)), Key: overlay.Key(rng.IntN(5)) << 60}
		edits = append(edits, &freecore.Edit{ListID: listID, Stamp: stamp, Payload: fmt.Append(nil, stamp)})
		if earlier := edits[rng.IntN(len(edits))]; stamp%3 == 0 {
			edits = append(edits, &freecore.Edit{ListID: earlier.ListID, Op: freecore.Remove, Stamp: earlier.Stamp})
		}
	}
	written, err := first.Update(func(lists *Lists) error {
		var memory freecore.MemoryStore
		for _, edit := range edits {
			check(t, lists.Write(edit))
			check(t, memory.Write(edit))
			got, _ := lists.Read(edit.ListID)
			want, _ := memory.Read(edit.ListID)
			count, _ := lists.Count(edit.ListID)
			if wantCount, _ := memory.Count(edit.ListID); !slices.Equal(got, want) || count != wantCount {
				return fmt.Errorf("after %v: got %d in %x, want %d in %x", edit, count, got, wantCount, want)
			}
		}
		return nil
	})
	check(t, err)

	second, twice := open(t), slices.Concat(written, written)
	rng.Shuffle(len(twice), reflect.Swapper(twice))
	_, err = second.Update(func(lists *Lists) error {
		for _, e := range twice {
			check(t, lists.Merge(e))
		}
		return nil
	})
	check(t, err)
	if got, want := dump(t, second), dump(t, first); len(want) != 400 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheOverflowThatReachesFurtherPrevails(t *testing.T) {
	listID := freecore.ListID{Kind: freecore.Overflows, Key: 1}
	reset := func(s *Store, payloads ...[]byte) []Entry {
		written, err := s.Update(func(lists *Lists) error {
			for _, payload := range payloads {
				check(t, lists.Write(&freecore.Edit{ListID: listID, Op: freecore.Reset, Payload: payload}))
			}
			return nil
		})
		check(t, err)
		return written
	}
	busy, further := open(t), open(t)
	all := slices.Concat(reset(further, []byte{9, 2}, []byte{8, 2}), reset(busy, []byte{10, 1}, []byte{20, 1}, []byte{30, 1}))
	_, err := busy.Update(func(lists *Lists) error {
		for _, e := range all {
			check(t, lists.Merge(e))
		}
		if held := slices.Collect(lists.Entries(listID)); len(held) != 1 || !slices.Equal(held[0].Payload, []byte{8, 2}) {
			t.Errorf("got %v", held)
		}
		return nil
	})
	check(t, err)
}
