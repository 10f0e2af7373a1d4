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
		for _, class := range []overlay.Class{overlay.Standard, overlay.Durable} {
			key := overlay.Key(rng.Uint64())
			want := slices.SortedFunc(slices.Values(all), func(a, b overlay.Key) int { return cmp.Compare(a^key, b^key) })
			want = want[:min(len(want), class.Owners(Replicas))]
			if got := all.owners(nil, key, class); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			for _, position := range all {
				if all.owns(position, key, class) != slices.Contains(want, position) {
					t.Fatalf("owns is wrong about %v", position)
				}
			}
		}
	}
}

func TestAServerAnswersOnlyForWhatItCannotHaveMissed(t *testing.T) {
	// The owners of key 0 are the three lowest positions.
	all := members{2, 4, 6, 8, 10, 12, 14, 16}
	caughtUp := func(self overlay.Key, live members) membership {
		return membership{self: self, live: view{members: live}, pulled: live, seen: live, roster: roster{1, all}}
	}
	through := func(s membership, views ...members) membership {
		for _, live := range views {
			s = s.withLive(view{members: live})
		}
		return s
	}
	for name, c := range map[string]struct {
		membership
		want coverage
	}{
		"an owner":                                {caughtUp(6, all), complete},
		"the last owner left":                     {through(caughtUp(6, all), all[2:]), complete},
		"an heir before it has pulled":            {through(caughtUp(8, all), all[2:]), notReady},
		"an heir after":                           {caughtUp(8, all[2:]), complete},
		"an heir to three that left at once":      {caughtUp(8, all[3:]), partial},
		"an owner ousted for a while":             {through(caughtUp(6, all), all.union(members{1}), all), notReady},
		"an owner back from a partition":          {through(caughtUp(2, all), all[:2], all), notReady},
		"an owner on the partition's larger side": {through(caughtUp(6, all), all[2:], all), complete},
	} {
		if got := c.coverageOf(0, overlay.Standard); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
	if caughtUp(2, all[:4]).hasQuorum() || !caughtUp(2, all[:5]).hasQuorum() {
		t.Error("of eight servers, five should have a quorum, and four not")
	}
}
