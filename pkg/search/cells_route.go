package search

import (
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// routes spare a vector most of the words. It finds its nearest among a few coarse words, and goes to the nearest of
// the words around that one. A few vectors so miss their nearest word. That costs no recall, which is calibrated
// afterwards, and a query takes the same route, so that it finds its own copies. The zero value spares nothing.
type routes struct {
	coarse vec.Matrix
	around [][]uint32 // for each coarse word
}

// learnRoutes takes a sample in a random order. It gives none where they would not pay.
func learnRoutes(words, sample vec.Matrix, o IndexOptions) routes {
	const leastWords, trials, missedShare = 400, 2000, 0.02
	if words.Rows() < leastWords {
		return routes{}
	}
	k := int(2 * math.Sqrt(float64(words.Rows())))
	coarse := learnWords(sample.Slice(max(0, sample.Rows()-samplesPerWord*k), sample.Rows()), k, o)
	scanner := NewScanner(coarse, Options{Metric: L2})
	scanner.Add(words)
	ranked := batch.Map(scanner.Matches(), func(matches []Match) []uint32 {
		return batch.Map(matches, func(m Match) uint32 { return uint32(m.Row) })
	})

	tried := sample.Slice(0, min(trials, sample.Rows()))
	groups := nearestWords(vec.Blocks{tried}, coarse)
	ranks := make([]int, len(groups))
	for i, word := range nearestWords(vec.Blocks{tried}, words) {
		ranks[i] = slices.Index(ranked[groups[i]], uint32(word))
	}
	slices.Sort(ranks)
	count := 1 + ranks[int((1-missedShare)*float64(len(ranks)))]
	if 2*count > words.Rows() {
		return routes{}
	}
	return routes{coarse, batch.Map(ranked, func(all []uint32) []uint32 { return all[:count] })}
}

// assign gives each vector its word, or -1 if its route leads to none.
func (r routes) assign(data vec.Blocks, words vec.Matrix) []int32 {
	if len(r.around) == 0 {
		return nearestWords(data, words)
	}
	nearest := nearestWords(data, r.coarse)
	members := make([][]int32, len(r.around))
	for row, group := range nearest {
		members[group] = append(members[group], int32(row))
		nearest[row] = -1
	}
	source, all := kernel.NewIndex(data), kernel.NewIndex(vec.Blocks{words})
	parallel.For(len(members), func(_, group int) {
		rows, candidates := members[group], r.around[group]
		if len(rows) == 0 || len(candidates) == 0 {
			return
		}
		places := make([]int32, len(rows))
		kernel.NewQuantizer(gather(all, candidates)).Scan(source.Pick(rows), places, nil, nil)
		for i, place := range places {
			nearest[rows[i]] = int32(candidates[place])
		}
	})
	return nearest
}

func nearestWords(data vec.Blocks, words vec.Matrix) []int32 {
	const step = 32 * kernel.PanelRows
	source, quantizer := kernel.NewIndex(data), kernel.NewQuantizer(words)
	nearest := make([]int32, source.Rows())
	parallel.For(vec.CeilDiv(len(nearest), step), func(_, task int) {
		lo, hi := task*step, min((task+1)*step, len(nearest))
		quantizer.Scan(source.Range(lo, hi), nearest[lo:hi], nil, nil)
	})
	return nearest
}

// renumber turns words into their cells, and drops those whose cell is negative.
func (r routes) renumber(cellOf []int32) {
	for group, words := range r.around {
		cells := words[:0]
		for _, word := range words {
			if cell := cellOf[word]; cell >= 0 {
				cells = append(cells, uint32(cell))
			}
		}
		r.around[group] = cells
	}
}

func (r routes) Encode(e *wire.Encoder) {
	e.Uint(uint64(len(r.around)))
	for _, cells := range r.around {
		e.Uint(uint64(len(cells)))
		for _, cell := range cells {
			e.Uint(uint64(cell))
		}
	}
	e.Float32s(r.coarse.Floats...)
}

func decodeRoutes(d *wire.Decoder, cells, dim int) routes {
	around := wire.DecodeList(d, MaxCells, 1, func(d *wire.Decoder) []uint32 {
		return wire.DecodeList(d, cells, 1, func(d *wire.Decoder) uint32 { return uint32(d.Int(cells - 1)) })
	})
	return routes{vec.Matrix{Dim: dim, Floats: d.Float32s(len(around)*dim, -math.MaxFloat32, math.MaxFloat32)}, around}
}
