package chord_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"testing"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
)

func citeULike(tb testing.TB) []document {
	tb.Helper()
	const path = "../../../../shared/data/citeulike.jsonl"
	lines, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		tb.Skipf("needs the citeulike-t tags at %s", path)
	} else if err != nil {
		tb.Fatal(err)
	}
	var documents []document
	for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
		var d document
		if err := decoder.Decode(&d); err != nil {
			tb.Fatal(err)
		}
		documents = append(documents, document{Stamp: freecore.Stamp(len(documents)), ID: d.ID, Keywords: keywords.NewSet(d.Keywords)})
	}
	return documents
}

func TestCiteULikeEqualsAScan(t *testing.T) {
	if testing.Short() {
		t.Skip("publishes 25,975 documents")
	}
	documents := citeULike(t)
	network := publish(t, fastConfig(1000), documents)
	rng := rand.New(rand.NewPCG(3, 4))
	queries := make([]freecore.Query, 1000)
	for i := range queries {
		queries[i] = drawQuery(rng, documents, 1, 10)
	}
	parallel.For(len(queries), func(_, i int) { checkAgainstScan(t, network, documents, queries[i], i) })
}

func BenchmarkPublishCiteULike(b *testing.B) {
	documents := citeULike(b)
	for b.Loop() {
		publish(b, fastConfig(1000), documents)
	}
}

func BenchmarkSearchCiteULike(b *testing.B) {
	documents := citeULike(b)
	network := publish(b, fastConfig(1000), documents)
	for _, size := range [][2]int{{1, 2}, {5, 10}} {
		b.Run(fmt.Sprintf("%d-%d keywords", size[0], size[1]), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(5, 6))
			var hops, sent int64
			for b.Loop() {
				_, cost, err := network.Search(network.lists, drawQuery(rng, documents, size[0], size[1]), 1, rng.Int())
				if err != nil {
					b.Fatal(err)
				}
				hops, sent = hops+cost.Hops, sent+cost.Bytes
			}
			b.ReportMetric(float64(hops)/float64(b.N), "hops/op")
			b.ReportMetric(float64(sent)/float64(b.N), "wire-B/op")
		})
	}
}
