package simnet_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/simnet"
)

// holdingsOf copies deeply enough for a test to change any field.
func holdingsOf(network *simnet.Network, nodes int) []freecore.Holdings {
	holdings := make([]freecore.Holdings, nodes)
	for node := range holdings {
		held := network.Holdings(node)
		holdings[node] = freecore.Holdings{Publications: slices.Clone(held.Publications), Fragments: slices.Clone(held.Fragments)}
	}
	return holdings
}

func TestARestoredNetworkCarriesOn(t *testing.T) {
	config := defaultConfig(30)
	documents := randomDocuments(rand.New(rand.NewPCG(1, 1)), 200)
	restored, err := simnet.Restore(config, holdingsOf(publish(t, config, documents[:150]), config.Nodes))
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range documents[150:] {
		if _, err := restored.Publish(d.ID, d.Keywords); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(holdingsOf(restored, config.Nodes), holdingsOf(publish(t, config, documents), config.Nodes)) {
		t.Error("it differs from one that never stopped")
	}
}

func TestRestoreRefusesInconsistentHoldings(t *testing.T) {
	config := defaultConfig(2)
	network := publish(t, config, randomDocuments(rand.New(rand.NewPCG(2, 2)), 300))
	for want, damage := range map[string]func(a, b *freecore.Holdings){
		"not those of the publications": func(a, _ *freecore.Holdings) { a.Fragments = a.Fragments[1:] },
		"the fragments are not":         func(a, _ *freecore.Holdings) { a.Publications = a.Publications[1:] },
		"cut short":                     func(a, _ *freecore.Holdings) { a.Fragments[0].Stamps = freecore.Stamps{0x80} },
		"at rank 32 does not fit":       func(a, _ *freecore.Holdings) { a.Fragments[0].Rank = 32 },
		"chunk 0x100":                   func(a, _ *freecore.Holdings) { a.Fragments[0].Chunk = 256 },
		"two lists":                     func(a, _ *freecore.Holdings) { a.Fragments[1] = a.Fragments[0] },
		"have the id":                   func(a, b *freecore.Holdings) { a.Publications[0].ID = b.Publications[0].ID },
		"have the stamp":                func(a, b *freecore.Holdings) { a.Publications[0].Stamp = b.Publications[0].Stamp },
		"node 0: document":              func(a, b *freecore.Holdings) { a.Publications = b.Publications },
		"belongs on node 1":             func(a, b *freecore.Holdings) { a.Fragments = b.Fragments },
	} {
		holdings := holdingsOf(network, config.Nodes)
		damage(&holdings[0], &holdings[1])
		if _, err := simnet.Restore(config, holdings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
