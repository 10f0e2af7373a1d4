package kmeans

import (
	"slices"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// tally keeps each cell's moments about an origin a, and revises them only for the vectors that
// changed cell. From n, S = Σ(x-a) and Q = Σ|x-a|²,
//
//	mean = a + S/n,  and the distortion about c is  Q - 2 (c-a)·S + n |c-a|².
//
// Bytes have a = 0 and exact sums. For floats, a is one of the cell's vectors, so that data far from
// zero loses nothing. The rows are cut into sections by their number alone, each with its own
// moments, so that neither threads nor blocks change the order of any sum.
type tally struct {
	sections []section
	counted  []int32   // the cell that holds each row, or nowhere; empty before the first update
	origins  []float32 // a for each cell; for bytes, one row of zeros
	trust    []trust   // in each cell
}

type trust uint8

const (
	sound trust = iota
	// An unanchored cell of floats is empty, and has no origin.
	unanchored
	// A stale cell must be summed afresh, about a new origin.
	stale
)

const (
	nowhere = -1
	// A cell is stale once its rounding errors, which follow turnover, could show in a float32 beside its scatter.
	maxTurnover = 1 << 24
)

// forget empties t.
func (t *tally) forget() { t.counted = t.counted[:0] }

// update moves each row to the cell of its word, and fills in the cells of out, which start empty.
func (t *tally) update(run runner, out Cells, rows *kernel.Index, word []int32, words vec.Matrix) {
	if len(t.counted) == 0 || len(t.trust) != words.Rows() {
		t.start(rows, words)
	}
	revise := func() {
		if slices.Contains(t.trust, stale) {
			t.anchor(rows, word)
		}
		run.each(len(t.sections), func(i int) { t.sections[i].revise(rows, t.counted, word, t.origins) })
		parts := min(int(run), words.Rows())
		run.each(parts, func(part int) { t.describe(out, words, part*words.Rows()/parts, (part+1)*words.Rows()/parts) })
	}
	if revise(); slices.Contains(t.trust, stale) {
		revise()
	}
}

func (t *tally) start(rows *kernel.Index, words vec.Matrix) {
	count := sectionsFor(rows, words)
	t.sections = vec.Resized(t.sections, count)
	for i := range t.sections {
		t.sections[i].start(i*rows.Rows()/count, (i+1)*rows.Rows()/count, rows.Shape(), words.Rows())
	}
	t.counted = filled(t.counted, rows.Rows(), nowhere)
	if rows.Shape().IsBytes() {
		t.origins, t.trust = filled(t.origins, words.Dim, 0), filled(t.trust, words.Rows(), sound)
	} else {
		t.origins, t.trust = vec.Resized(t.origins, len(words.Floats)), filled(t.trust, words.Rows(), stale)
	}
}

// sectionsFor gives threads enough sections to share, while their sums stay a small part of the memory.
func sectionsFor(rows *kernel.Index, words vec.Matrix) int {
	const most, dataPerCoordinate = 32, 256
	count := max(1, min(most, rows.Rows()/stretchRows, sizeOf(rows)/dataPerCoordinate/len(words.Floats)))
	return max(count, vec.CeilDiv(rows.Rows(), kernel.MaxByteRows))
}

func filled[T any](room []T, n int, value T) []T {
	room = vec.Resized(room, n)
	for i := range room {
		room[i] = value
	}
	return room
}

// anchor empties the stale cells, whose rows will enter them again, and gives each the first vector of its word as origin.
func (t *tally) anchor(rows *kernel.Index, word []int32) {
	wasStale, dim := make([]bool, len(t.trust)), rows.Shape().Dim
	for j, state := range t.trust {
		if wasStale[j] = state == stale; wasStale[j] {
			t.empty(j)
		}
	}
	for row, j := range word {
		if held := t.counted[row]; held != nowhere && wasStale[held] {
			t.counted[row] = nowhere
		}
		if wasStale[j] && t.trust[j] == unanchored {
			t.trust[j] = sound
			copy(t.origins[int(j)*dim:], rows.Row(row).Floats)
		}
	}
}

func (t *tally) empty(cell int) {
	t.trust[cell] = unanchored
	for i := range t.sections {
		t.sections[i].empty(cell)
	}
}

// describe fills in the cells from lo up to hi, and judges their trust.
func (t *tally) describe(out Cells, words vec.Matrix, lo, hi int) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	b.sum = vec.Resized(b.sum, words.Dim)
	isBytes := t.sections[0].isBytes
	for j := lo; j < hi; j++ {
		var m moments
		for i := range t.sections {
			m.add(t.sections[i].cells[j])
		}
		if m.count == 0 {
			if !isBytes && t.trust[j] == sound {
				t.empty(j)
			}
			continue
		}
		clear(b.sum)
		for i := range t.sections {
			t.sections[i].addSum(b.sum, j)
		}
		origin := t.origins
		if !isBytes {
			origin = origin[j*words.Dim:][:words.Dim]
		}
		extra := kernel.FinishMoments(out.Means().Row(j), b.sum, origin, words.Row(j), m.count)
		out.Count[j], out.Distortion[j] = m.count, max(0, m.squares+extra)
		if !isBytes && (t.trust[j] == unanchored || m.turnover > maxTurnover*m.scatter(b.sum)) {
			t.trust[j] = stale
		}
	}
}
