package privacy

import (
	"math"
	"math/rand/v2"
	"testing"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

func TestOneVectorsNamesAreSentNoMoreOftenThanDeltaAllows(t *testing.T) {
	const delta, runs = 0.02, 20_000
	rng := rand.New(rand.NewPCG(1, 2))
	counts := map[string]int{"a": 1, "b": 1, "c": 1, "d": 1, "common": 40}
	sent := 0
	for range runs {
		names := commonNames(counts, 0.5, 2, delta, rng)
		if _, isSent := names["common"]; !isSent {
			t.Fatal("the common name stayed")
		}
		if len(names) > 1 {
			sent++
		}
	}
	if share := float64(sent) / runs; math.Abs(share/delta-1) > 0.15 {
		t.Errorf("%g of the runs sent one", share)
	}
}

func TestASequelHasWhatIsLeftAndNoiseOfItsOwn(t *testing.T) {
	ledger := Seeded(1, 1)
	first := NewTask(count{rounds: 4, size: 3}, 8, ledger)
	start := first.Start()
	outcome := first.Decide(start, []gossip.Report{first.Measure(start)}).(*State[counted])
	final := gossip.RunAlone(NewTask(count{rounds: 5, size: 3}, 8, After(outcome, ledger)), nil)
	if account, _ := AccountOf(final); math.Abs(account.Cost/Budget(8)-1) > 1e-6 || account.Abstained > 0 || account.Rounds != 6 {
		t.Errorf("both together have %+v, of a budget of %g", account, Budget(8))
	}

	// The same question after a rival outcome is on other data, so the same noise would cancel out.
	answers := map[string]bool{}
	for branch := range 2 {
		rival := *outcome
		rival.Stage.branch = branch
		second := NewTask(count{rounds: 5, size: 3}, 8, After(&rival, Seeded(1, 1)))
		answers[string(wire.Marshal(second.Measure(second.Start())))] = true
	}
	if len(answers) != 2 {
		t.Error("rival outcomes had the same noise")
	}
}
