package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gossipdex/pkg/vec"
)

func reportRate(b *testing.B, multiplyAdds int) {
	b.ReportMetric(float64(multiplyAdds)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "multiply-adds/ns")
}

func BenchmarkNearest(b *testing.B) {
	const rows = 4096
	rng := rand.New(rand.NewPCG(1, 2))
	for _, x := range []vec.Matrix{randomBytes(rng, rows, 128, 256), gaussians(rng, rows, 16, 128, 70), gaussians(rng, rows, 128, 128, 70)} {
		for _, k := range []int{64, 1024, 16384} {
			b.Run(fmt.Sprintf("bytes=%v/dim=%d/k=%d", x.IsBytes(), x.Dim, k), func(b *testing.B) {
				q, word := NewQuantizer(gaussians(rng, k, x.Dim, 128, 30)), make([]int32, rows)
				for b.Loop() {
					q.Nearest(x, word, nil)
				}
				reportRate(b, rows*k*x.Dim)
			})
		}
	}
}

func BenchmarkPrepare(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, words, q := randomBytes(rng, 1, 128, 256), gaussians(rng, 64, 128, 128, 30), new(Quantizer)
	for b.Loop() {
		q.Reset(words)
		q.screenFor(x)
	}
}

func BenchmarkDots(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][3]int{{1, 20000, 128}, {256, 20000, 128}, {1, 512, 8192}, {256, 512, 8192}, {128, 512, 32768}} {
		count, rows, dim := shape[0], shape[1], shape[2]
		b.Run(fmt.Sprintf("queries=%d/dim=%d", count, dim), func(b *testing.B) {
			queries, base, out := gaussians(rng, count, dim, 0, 1), gaussians(rng, rows, dim, 0, 1), make([]float32, count*rows)
			for b.Loop() {
				Dots(queries, base, out)
			}
			reportRate(b, count*rows*dim)
		})
	}
}

func BenchmarkBlend(b *testing.B) {
	dst, src := make([]float32, 64*128), make([]float32, 64*128)
	for b.Loop() {
		Blend(dst, src, 0.5)
	}
	reportRate(b, len(dst))
}
