package search

import (
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// pageScan is the memory in which one core scores a page against the queries that probe it. As in a screened scan,
// only the vectors in a ball around a query are scored in full.
type pageScan struct {
	*probing
	rows    []uint32
	stored  vec.Matrix
	vectors measured // unless the metric is L2

	numbers []int32 // of the queries, in the probing
	asking  measured
	// floors lag behind those of the shortlists, which other cores raise too.
	floors []float32

	// longest is the greatest length of the vectors, under Dot.
	longest float32

	neighbourhood                                  kernel.Neighbourhood
	byteDistance                                   kernel.ByteDistance
	buffer                                         []byte
	gathered, radii, scores, unitRows, unitQueries []float32
}

// queriesAtOnce bounds the memory of a core.
const queriesAtOnce = 1024

// scan takes vectors with the row of each.
func (p *pageScan) scan(s *probing, rows []uint32, stored vec.Matrix, queries []int32) {
	p.probing, p.rows, p.stored = s, rows, stored
	if s.Metric != L2 {
		p.vectors.measure(p.stored, s.Metric)
	}
	for some := range slices.Chunk(queries, queriesAtOnce) {
		p.ask(some)
		switch {
		case s.Metric == L2:
			p.screen(p.asking.Matrix, p.stored)
		case s.isExact:
			p.scoreAll()
		case s.Metric == Dot:
			p.screen(p.onSphere())
		default:
			p.screen(p.asking.scaled(&p.unitQueries), p.vectors.scaled(&p.unitRows))
		}
	}
}

func (p *pageScan) ask(queries []int32) {
	p.numbers = queries
	size := p.queries.RowBytes()
	p.gathered = vec.Resized(p.gathered, vec.CeilDiv(len(queries)*size, 4))
	memory, all := vec.Reinterpret[byte](p.gathered)[:len(queries)*size], p.queries.Memory()
	for i, query := range queries {
		copy(memory[i*size:], all[int(query)*size:][:size])
	}
	p.asking.measure(p.queries.Over(memory), p.Metric)
	p.floors = vec.Resized(p.floors, len(queries))
	for i, query := range queries {
		p.locks[query].Lock()
		p.floors[i] = p.best[query].floor
		p.locks[query].Unlock()
	}
}

func (p *pageScan) scoreAll() {
	for lo := 0; lo < len(p.rows); lo += kernel.PanelRows {
		tile := p.vectors.Slice(lo, min(lo+kernel.PanelRows, len(p.rows)))
		p.scores = vec.Resized(p.scores, len(p.numbers)*tile.Rows())
		kernel.Dots(p.asking.Matrix, tile, p.scores)
		for query := range p.numbers {
			for i, product := range p.scores[query*tile.Rows():][:tile.Rows()] {
				p.keepProduct(lo+i, query, product)
			}
		}
	}
}

// onSphere scales the queries to length 1 and extends the vectors to it, so that distances follow the inner
// products (Bachrach et al., 2014). Lengths that float32 cannot square count as longer than they are.
func (p *pageScan) onSphere() (queries, vectors vec.Matrix) {
	square := max(leastSquare, slices.Max(p.vectors.squares))
	p.longest = sqrt(square)
	queries = p.asking.extended(&p.unitQueries, func(own float32) (scale, tail float32) {
		return 1 / sqrt(max(leastSquare, own)), 0
	})
	vectors = p.vectors.extended(&p.unitRows, func(own float32) (scale, tail float32) {
		return 1 / p.longest, sqrt(1 - own/square)
	})
	return queries, vectors
}

// screen takes the queries and vectors as points whose distances order the matches.
func (p *pageScan) screen(queries, vectors vec.Matrix) {
	p.neighbourhood.Reset(queries, vectors)
	p.radii = vec.Resized(p.radii, len(p.floors))
	// Where a query has no floor yet, it rises fastest at first.
	step := screenRows
	if slices.Min(p.floors) == -everywhere {
		step = kernel.PanelRows / 4
	}
	for lo, hi := 0, 0; lo < len(p.rows); lo = hi {
		hi = min(lo+max(lo, step), len(p.rows))
		for query := range p.radii {
			p.radii[query] = p.squaredRadius(query)
		}
		p.neighbourhood.Visit(lo, hi, p.radii, p.score)
	}
}

// squaredRadius is that of the ball outside which no vector reaches a query's floor, however its score is rounded.
func (p *pageScan) squaredRadius(query int) float32 {
	floor := p.floors[query]
	rounding := 1e-5 + 1e-7*float32(p.stored.Dim)
	switch p.Metric {
	case L2:
		return -floor * (1 + rounding)
	case Dot:
		return 2*(1-floor/p.longest/sqrt(max(leastSquare, p.asking.squares[query]))) + 2*rounding
	default:
		return 2*(1-floor) + rounding
	}
}

func (p *pageScan) score(row, query int) {
	if p.Metric != L2 {
		p.keepProduct(row, query, kernel.Dot(p.asking.Row(query), p.vectors.Row(row)))
		return
	}
	// This is the inner loop, where the methods of a Matrix would cost more than the distance.
	dim := p.stored.Dim
	asked := p.asking.Floats[query*dim:][:dim]
	var square float32
	if p.stored.Floats == nil {
		square = p.byteDistance.Squared(p.stored.Bytes[row*dim:][:dim], asked)
	} else {
		square = kernel.SquaredDistance(asked, p.stored.Floats[row*dim:][:dim])
	}
	if score := 0 - square; score >= p.floors[query] {
		p.keep(row, query, score)
	}
}

func (p *pageScan) keepProduct(row, query int, product float32) {
	scale := p.vectors.scales[row]
	if score := product * p.asking.scales[query] * scale; score >= p.floors[query] && scale != 0 && p.asking.scales[query] != 0 {
		p.keep(row, query, score)
	}
}

func (p *pageScan) keep(row, query int, score float32) {
	number := p.numbers[query]
	best := &p.best[number]
	p.locks[number].Lock()
	p.offer(best, int(number), Match{Row: int(p.rows[row]), Score: score})
	p.floors[query] = best.floor
	p.locks[number].Unlock()
}
