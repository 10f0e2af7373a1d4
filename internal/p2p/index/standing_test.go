package index

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/freecore/overlay"
)

func TestOwnersAreTheNearestByExclusiveOr(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var all members
	for range 40 {
		all = all.union(members{overlay.Key(rng.Uint64())})
		for _, precious := range []bool{false, true} {
			key := overlay.Key(rng.Uint64())
			want := slices.SortedFunc(slices.Values(all), func(a, b overlay.Key) int { return cmp.Compare(a^key, b^key) })
			want = want[:min(len(want), overlay.Owners(Replicas, precious))]
			if got := all.owners(nil, key, precious); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			for _, place := range all {
				if all.owns(place, key, precious) != slices.Contains(want, place) {
					t.Fatalf("owns is wrong about %v", place)
				}
			}
		}
	}
}

func TestAServerAnswersOnlyForWhatItCannotHaveMissed(t *testing.T) {
	// The owners of key 0 are the three lowest places.
	all := members{2, 4, 6, 8, 10, 12, 14, 16}
	caughtUp := func(self overlay.Key, live members) standing {
		return standing{self: self, live: view{members: live}, pulled: live, seen: live, roster: roster{1, all}}
	}
	through := func(s standing, views ...members) standing {
		for _, live := range views {
			s = s.seeing(view{members: live})
		}
		return s
	}
	for name, c := range map[string]struct {
		standing
		want verdict
	}{
		"an owner":                                {caughtUp(6, all), sure},
		"the last owner left":                     {through(caughtUp(6, all), all[2:]), sure},
		"an heir before it has pulled":            {through(caughtUp(8, all), all[2:]), unready},
		"an heir after":                           {caughtUp(8, all[2:]), sure},
		"an heir to three that left at once":      {caughtUp(8, all[3:]), doubtful},
		"an owner ousted for a while":             {through(caughtUp(6, all), all.union(members{1}), all), unready},
		"an owner back from a partition":          {through(caughtUp(2, all), all[:2], all), unready},
		"an owner on the partition's larger side": {through(caughtUp(6, all), all[2:], all), sure},
	} {
		if got := c.verdictOn(0, false); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
	if caughtUp(2, all[:4]).hasQuorum() || !caughtUp(2, all[:5]).hasQuorum() {
		t.Error("of eight servers, five should have a quorum, and four not")
	}
}
