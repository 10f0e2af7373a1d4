package chord_test

import (
	"math/rand/v2"
	"testing"

	"gossipdex/internal/sim/chord"
	"gossipdex/pkg/freecore"
)

// With one hash and few bits, the sparsest candidates are often false, so some searches need a second round.
func TestFastAsksFewHoldersForTheBestFew(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	documents := randomDocuments(rng, 3000)
	for _, shape := range []freecore.Shape{freecore.DefaultShape, {BloomBits: 64, ChunkBits: 8, Hashes: 1}} {
		network := publish(t, chord.Config{Scheme: freecore.Fast{Shape: shape}, Nodes: 50, Replicas: 1}, documents)
		messages := map[int]int64{}
		for i := range 40 {
			query := drawQuery(rng, documents, 1, 2)
			fitting := checkAgainstScan(t, network, documents, query, i).Checked
			for _, query.Top = range []int{0, 10} {
				if answer := checkAgainstScan(t, network, documents, query, i); answer.Checked != fitting {
					t.Errorf("%+v: %d Bloom matches, want %d", query, answer.Checked, fitting)
				}
				_, cost, _ := network.Search(network.lists, query, 1, i)
				messages[query.Top] += cost.Messages
			}
		}
		if 3*messages[10] > 2*messages[0] {
			t.Errorf("%+v: the best 10 took %d messages, and all %d", shape, messages[10], messages[0])
		}
	}
}
