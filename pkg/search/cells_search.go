package search

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// A search takes two rounds. In the first, a query probes its nearest cell, or more if that is small. Its last match
// then shows how far its neighbours lie: its radius. In the second, it probes every cell whose word lags behind the
// nearest word by at most reach × radius. So a query deep in a tight cluster stops at once, and one between many cells
// looks into them all. The reach is what the calibration found a recall to need.
//
// Each round reads a page once, and scores it against all the queries that probe it.

// Found is a query's answer from a VectorIndex.
type Found struct {
	// Matches are exactly the best of the vectors that were scored.
	Matches []Match
	Scored  int
}

// Search looks so far that the matches hold, on average, the given share of each query's ten nearest vectors, or
// of fewer if Top is less. It scores every vector if recall is 1, if Top is 0, or if the index is not Calibrated for the
// metric. A query's answer does not depend on the others.
func (x *VectorIndex) Search(queries vec.Matrix, o Options, recall float64) ([]Found, error) {
	const lagsAtOnce, matchesAtOnce, coordinatesAtOnce = 16 << 20, 4 << 20, 16 << 20
	reach := x.reachFor(o, recall)
	wanted := o
	if reach < everywhere {
		// Radii must be measured as in the calibration. A floor would shrink them, and so lose matches above it.
		o.Top, o.MinScore = max(o.Top, recallTop), nil
	}
	kept := min(x.rows, cmp.Or(o.Top, x.rows))
	step := max(1, min(lagsAtOnce/x.Cells(), matchesAtOnce/kept, coordinatesAtOnce/x.Dim()))
	found := make([]Found, 0, queries.Rows())
	for first := 0; first < queries.Rows(); first += step {
		inBatch := o
		if o.Skip != nil {
			inBatch.Skip = func(query, row int) bool { return o.Skip(first+query, row) }
		}
		s := x.newProbing(queries.Slice(first, min(first+step, queries.Rows())), inBatch)
		if err := s.run(reach); err != nil {
			return nil, err
		}
		for query, matches := range s.ranked(s.best) {
			found = append(found, Found{wanted.cut(matches), s.scored[query]})
		}
	}
	return found, nil
}

// everywhere is the reach of an exact search.
var everywhere = float32(math.Inf(1))

// probing is the search of some queries.
type probing struct {
	Options
	index   *VectorIndex
	queries vec.Matrix
	// lengths are those of the queries, and isBlank marks the ones that can match nothing. rankWords sets both.
	lengths []float32
	isBlank []bool
	// lags has a row for each query: by how much each word scores below the best, or NaN once its cell is probed.
	lags vec.Matrix
	// homes has the cell that would hold each query, where that may not be the nearest.
	homes  []int32
	scored []int
	// isExact asks for the very scores of a Scanner, where that costs time.
	isExact bool

	best  []shortlist
	locks []sync.Mutex // of best
	cores []pageScan
}

func (x *VectorIndex) newProbing(queries vec.Matrix, o Options) *probing {
	count := queries.Rows()
	s := &probing{
		Options: o, index: x, queries: queries, lengths: make([]float32, count), isBlank: make([]bool, count), scored: make([]int, count),
		best: o.shortlists(count), locks: make([]sync.Mutex, count), cores: make([]pageScan, parallel.Workers()),
	}
	s.lags = vec.Matrix{Dim: x.Cells(), Floats: make([]float32, count*x.Cells())}
	return s
}

func (s *probing) run(reach float32) error {
	if reach == everywhere {
		s.isExact = true
		return s.probe(s.within(everywhere))
	}
	s.rankWords()
	if err := s.probe(s.nearest); err != nil {
		return err
	}
	return s.probe(s.within(reach))
}

// rankWords fills the lags and the homes.
func (s *probing) rankWords() {
	words, biases, origin := s.index.wordsFor(s.Metric)
	count := s.queries.Rows()
	parallel.For(vec.CeilDiv(count, tileQueries), func(worker, task int) {
		first, end := task*tileQueries, min((task+1)*tileQueries, count)
		core := &s.cores[worker]
		core.asking.measure(s.queries.Slice(first, end), s.Metric)
		tile := core.asking.Matrix
		if origin != nil {
			tile = relativeTo(origin, tile, &core.gathered)
		}
		kernel.Dots(tile, words, s.lags.Slice(first, end).Floats)
		for i, scale := range core.asking.scales {
			toLags(s.lags.Row(first+i), scale, biases)
			s.lengths[first+i] = sqrt(core.asking.squares[i])
			s.isBlank[first+i] = scale == 0
		}
	})
	s.homes = s.index.homes(s.queries, s.Metric)
}

// homes gives the cell that would hold each query, or -1 where the first round can do without it.
func (x *VectorIndex) homes(queries vec.Matrix, metric Metric) []int32 {
	isNearest := metric == L2 && len(x.routes.around) == 0
	if isNearest || metric == Dot { // under which a query's copy need not be a match
		return slices.Repeat([]int32{-1}, queries.Rows())
	}
	return x.routes.assign(vec.Blocks{queries}, x.words)
}

// wordsFor gives what scores a word for a query q, up to a constant: bias + word·(q − origin).
func (x *VectorIndex) wordsFor(metric Metric) (words vec.Matrix, biases, origin []float32) {
	var m measured
	if metric != L2 {
		m.measure(x.words, metric)
		return m.scaled(new([]float32)), make([]float32, x.Cells()), nil
	}
	// Inner products would cancel far from the origin.
	origin = x.words.Row(0)
	m.measure(relativeTo(origin, x.words, new([]float32)), metric)
	kernel.Scale(m.Floats, 2)
	kernel.Scale(m.squares, -1)
	return m.Matrix, m.squares, origin
}

func relativeTo(origin []float32, x vec.Matrix, room *[]float32) vec.Matrix {
	*room = vec.Resized(*room, len(x.Floats))
	clear(*room)
	moved, from := vec.Matrix{Dim: x.Dim, Floats: *room}, vec.Matrix{Dim: x.Dim, Floats: origin}
	for i := range x.Rows() {
		kernel.AddResiduals(moved.Row(i), x.Slice(i, i+1), from, []int32{0})
	}
	return moved
}

func toLags(products []float32, scale float32, biases []float32) {
	best := float32(math.Inf(-1))
	for i, bias := range biases[:len(products)] {
		products[i] = bias + scale*products[i]
		if products[i] > best {
			best = products[i]
		}
	}
	for i, score := range products {
		products[i] = best - score
	}
}

// radius is how far a query's last match so far falls short of the highest score that a vector could have. It is
// infinite while the query lacks matches.
func (s *probing) radius(query int) float32 {
	var highest float32
	switch {
	case s.Metric.IsAngular():
		highest = 1
	case s.Metric == Dot:
		highest = s.index.longest * s.lengths[query]
	}
	return max(0, highest-s.best[query].floor)
}

// A choice appends the cells that a query is to probe next, and marks them in its lags.
type choice func(cells []int32, query int) []int32

var probed = float32(math.NaN())

// nearest chooses the nearest cells that hold a few times as many vectors as are kept, and the query's home.
func (s *probing) nearest(cells []int32, query int) []int32 {
	const vectorsPerMatch = 3
	lags := s.lags.Row(query)
	for held := 0; held/vectorsPerMatch < s.Top; {
		nearest, least := -1, everywhere
		for cell, lag := range lags {
			if lag < least {
				nearest, least = cell, lag
			}
		}
		if nearest < 0 {
			break
		}
		cells = append(cells, int32(nearest))
		lags[nearest] = probed
		held += s.index.sizes[nearest]
	}
	if home := s.homes[query]; home >= 0 && !slices.Contains(cells, home) {
		cells = append(cells, home)
		lags[home] = probed
	}
	return cells
}

func (s *probing) within(reach float32) choice {
	return func(cells []int32, query int) []int32 {
		limit := everywhere
		if radius := s.radius(query); reach < everywhere && radius < everywhere {
			limit = reach * radius
		}
		lags := s.lags.Row(query)
		for cell, lag := range lags {
			if lag <= limit {
				cells = append(cells, int32(cell))
				lags[cell] = probed
			}
		}
		return cells
	}
}

// probe is a round.
func (s *probing) probe(choose choice) error {
	x := s.index
	chosen := make([][]int32, len(s.best))
	rooms := make([][]int32, parallel.Workers())
	parallel.For(len(chosen), func(worker, query int) {
		if !s.isBlank[query] {
			rooms[worker] = choose(rooms[worker][:0], query)
			chosen[query] = slices.Clone(rooms[worker])
		}
	})
	askers := make([][]int32, x.Cells())
	for query, cells := range chosen {
		for _, cell := range cells {
			askers[cell] = append(askers[cell], int32(query))
			s.scored[query] += x.sizes[cell]
		}
	}
	errs := make([]error, len(x.pages))
	parallel.For(len(x.pages), func(worker, page int) {
		queries, core := askers[x.pages[page].cell], &s.cores[worker]
		if queries == nil {
			return
		}
		if core.buffer == nil {
			core.buffer = x.newBuffer()
		}
		rows, vectors, err := x.read(page, &core.buffer)
		if err != nil {
			errs[page] = err
			return
		}
		core.scan(s, rows, vectors, queries)
	})
	return cmp.Or(errs...)
}
