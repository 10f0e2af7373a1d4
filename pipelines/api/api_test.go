// These benchmarks time the Go packages on data in memory, as a program that imports them would.
// pipelines/bench.sh gives them their files, and sets them beside the peers.
package api_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/picture"
	"gossipdex/pkg/search"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train"
	"gossipdex/pkg/vec"
)

var (
	dataPath    = flag.String("data", "", "a table of vectors or bags")
	wordsPath   = flag.String("words", "", "a codebook")
	queriesPath = flag.String("queries", "", "a table of vectors")
	photosPath  = flag.String("photos", "", "a folder of JPEG photos")
	iterations  = flag.Int("iterations", 20, "passes of k-means")
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func given(b *testing.B, path string) string {
	b.Helper()
	if path == "" {
		b.Skip("no input is named; run pipelines/bench.sh --only api")
	}
	return path
}

func open(b *testing.B, path string) table.Table {
	t, err := ingest.Open([]string{given(b, path)}, nil, ingest.Options{})
	check(b, err)
	return t
}

func openVectors(b *testing.B, path string) (table.Table, *ingest.VectorLayout) {
	t := open(b, path)
	layout, err := ingest.FindVectors(t, ingest.Options{})
	check(b, err)
	return t, layout
}

func load(b *testing.B, path string) *train.Data {
	data, err := train.Load(openVectors(b, path))
	check(b, err)
	return data
}

func words(b *testing.B) *model.Model {
	m, err := model.ReadWords(open(b, *wordsPath))
	check(b, err)
	return m
}

func BenchmarkCodebook(b *testing.B) {
	data, o := load(b, *dataPath), train.DefaultOptions()
	o.Start, o.Protocol = words(b), train.Central
	o.K, o.Iterations, o.Tolerance, o.Shift = o.Start.Words().Rows(), *iterations, 0, false
	for b.Loop() {
		_, _, err := train.Codebook(data, o)
		check(b, err)
	}
}

func BenchmarkNearest(b *testing.B) {
	const partRows = 4096
	x, codebook := load(b, *dataPath).Shards[0].Joined(), words(b).Words()
	for b.Loop() {
		q, word, distance := kernel.NewQuantizer(codebook), make([]int32, x.Rows()), make([]float32, x.Rows())
		parallel.For(vec.CeilDiv(x.Rows(), partRows), func(_, part int) {
			lo := part * partRows
			q.Nearest(x.Slice(lo, min(lo+partRows, x.Rows())), word[lo:], distance[lo:])
		})
	}
}

func BenchmarkScan(b *testing.B) {
	blocks, queries := load(b, *dataPath).Shards[0], load(b, *queriesPath).Shards[0].Joined()
	for b.Loop() {
		s := search.NewScanner(queries, search.Options{Metric: search.L2, Top: 10})
		for _, block := range blocks {
			s.Add(block)
		}
		s.Matches()
	}
}

func BenchmarkSIFT(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(given(b, *photosPath), "*.jpg"))
	check(b, err)
	pictures := make([]picture.Gray, len(paths))
	for i, path := range paths {
		file, err := os.ReadFile(path)
		check(b, err)
		pictures[i], err = picture.Decode(file, 1024)
		check(b, err)
	}
	for b.Loop() {
		extractors := make([]*sift.Extractor, parallel.Workers())
		for i := range extractors {
			extractors[i], err = sift.NewExtractor(sift.DefaultOptions())
			check(b, err)
		}
		parallel.For(len(pictures), func(worker, i int) { extractors[worker].Extract(pictures[i]) })
	}
}

func BenchmarkVLAD(b *testing.B) {
	t, layout := openVectors(b, *dataPath)
	data, err := train.LoadBags(t, layout)
	check(b, err)
	bags, cells := slices.Concat(data.Shards...), words(b).Codebooks[0].Cells
	for b.Loop() {
		codebook := signature.NewCodebook(cells, signature.Statistics{})
		signature.Encode(bags, codebook, signature.DefaultVLAD(codebook.Statistics))
	}
}
