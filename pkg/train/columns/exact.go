package columns

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/wire"
)

// Task is a node's part in learning exact findings, which are its states. The first round counts distinct
// values by their hashes, so that a column of people's names is left aside unread. The second gathers the
// names of categories, and the moments of the codes that turned out to be numbers.
func (r Rules) Task(shard Shard) gossip.Codec { return &task{r, shard} }

type task struct {
	Rules
	shard Shard
}

// report has a tally for each column.
type report []tally

type tally struct {
	moments
	// values is a sorted set of hashes or of names. It is empty if there are too many, or one is too long.
	values    []string
	isTooRich bool
	// present counts the rows that have a value, and hasMissing tells of others.
	present    int
	hasMissing bool
}

// moments are those of some numbers. squares is their sum about the mean.
type moments struct{ count, mean, squares, low, high float64 }

func (t *task) Start() gossip.State { return &Findings{columns: make([]finding, len(t.Fields))} }

func (t *task) Measure(state gossip.State) gossip.Report {
	r := make(report, len(t.Fields))
	parallel.For(len(r), func(_, i int) {
		field := t.Fields[i]
		switch verdict := state.(*Findings).columns[i].verdict; {
		case verdict == awaitsNumbers, verdict == unknown && field.Role == prepare.Number:
			r[i].moments = momentsOf(t.shard.numbers(field.Name))
		case verdict == unknown:
			r[i] = tallyOf(t.shard.Counts(field.Name), hashOf)
		case verdict == awaitsNames:
			r[i] = tallyOf(t.shard.Counts(field.Name), func(name string) string { return name })
		}
	})
	return r
}

func hashOf(name string) string {
	return string(binary.LittleEndian.AppendUint64(nil, xxh3.HashString(name)))
}

// momentsOf takes two passes, which lose nothing to a large mean.
func momentsOf(numbers iter.Seq[float64]) moments {
	m := moments{low: largest, high: -largest}
	var sum, residue float64
	for x := range numbers {
		m.count++
		sum += x
		m.low, m.high = min(m.low, x), max(m.high, x)
	}
	if m.count == 0 {
		return moments{}
	}
	m.mean = min(max(sum/m.count, m.low), m.high)
	for x := range numbers {
		residue += x - m.mean
		m.squares += (x - m.mean) * (x - m.mean)
	}
	m.mean += residue / m.count
	m.squares = max(0, m.squares-residue*residue/m.count)
	return m
}

// plus follows Chan, Golub and LeVeque (1979).
func (m moments) plus(other moments) moments {
	if m.count == 0 || other.count == 0 {
		return cmp.Or(m, other)
	}
	count, gap := m.count+other.count, other.mean-m.mean
	return moments{
		count:   count,
		mean:    m.mean + gap*other.count/count,
		squares: m.squares + other.squares + gap*gap*m.count*other.count/count,
		low:     min(m.low, other.low),
		high:    max(m.high, other.high),
	}
}

func tallyOf(counts map[string]int, value func(name string) string) (t tally) {
	for name, count := range counts {
		t.isTooRich = t.isTooRich || len(counts) > MaxCategories || isNoName(name)
		if t.isTooRich {
			return tally{isTooRich: true}
		}
		t.values = append(t.values, value(name))
		if name == prepare.Missing {
			t.hasMissing = true
		} else {
			t.present += count
		}
	}
	slices.Sort(t.values)
	return t
}

func (t tally) plus(other tally) tally {
	values := slices.Concat(t.values, other.values)
	slices.Sort(values)
	values = slices.Compact(values)
	if t.isTooRich || other.isTooRich || len(values) > MaxCategories {
		return tally{isTooRich: true}
	}
	return tally{t.moments.plus(other.moments), values, false, t.present + other.present, t.hasMissing || other.hasMissing}
}

// isDistinct reports a column that names its rows more than it groups them. A handful of values proves nothing.
func (t tally) isDistinct() bool {
	const handful, nearlyAll = 8, 0.8
	values := len(t.values)
	if t.hasMissing {
		values--
	}
	return t.isTooRich || values > handful && float64(values) > nearlyAll*float64(t.present)
}

func (t *task) Merge(_ gossip.State, reports []gossip.Report) gossip.Report {
	total := make(report, len(t.Fields))
	for _, r := range reports {
		for i, column := range r.(report) {
			total[i] = total[i].plus(column)
		}
	}
	return total
}

func (t *task) Decide(state gossip.State, reports []gossip.Report) gossip.State {
	next := state.(*Findings).next()
	for i, total := range t.Merge(state, reports).(report) {
		next.columns[i] = next.columns[i].after(total, t.Fields[i].Role)
	}
	next.limitNames()
	return next
}

func (f finding) after(total tally, role prepare.Role) finding {
	isMeasured := f.verdict == awaitsNumbers || f.verdict == unknown && role == prepare.Number
	switch {
	case isMeasured && total.count == 0:
		return finding{verdict: empty}
	case isMeasured:
		return finding{verdict: number, mean: total.mean, deviation: math.Sqrt(total.squares / total.count), low: total.low, high: total.high}
	case f.verdict > awaitsNumbers:
		return f
	case f.verdict == unknown && total.isDistinct() && role == prepare.Code:
		return finding{verdict: awaitsNumbers}
	case f.verdict == unknown && total.isDistinct(), total.isTooRich:
		return finding{verdict: distinct}
	case total.present == 0:
		return finding{verdict: empty}
	case f.verdict == unknown:
		return finding{verdict: awaitsNames}
	}
	return newCategory(total.values)
}

// Reopen implements gossip.Reopener. All rows are counted afresh.
func (t *task) Reopen(gossip.State) gossip.State { return t.Start() }

func (t *task) MaxMessage() int {
	const perColumn, perValue = 64, MaxNameBytes + 2
	return (perColumn + MaxCategories*perValue) * len(t.Fields)
}

func (t *task) DecodeState(d *wire.Decoder) gossip.State { return t.decode(d) }

func (r report) Fits(state gossip.State) bool {
	for i, t := range r {
		if state.(*Findings).columns[i].verdict == awaitsNames && slices.ContainsFunc(t.values, isNoName) {
			return false
		}
	}
	return true
}

func (r report) Encode(e *wire.Encoder) {
	for _, t := range r {
		if e.Bool(t.count > 0) {
			e.Float64s(t.count, t.mean, t.squares, t.low, t.high)
		}
		e.Strings(t.values)
		e.Bool(t.isTooRich)
		e.Uint(uint64(t.present))
		e.Bool(t.hasMissing)
	}
}

func (t *task) DecodeReport(d *wire.Decoder) gossip.Report {
	const maxRows = 1 << 50
	r := make(report, len(t.Fields))
	for i := range r {
		if d.Bool() {
			r[i].count, r[i].mean = d.Float64(1, maxRows), d.Float64(-2*largest, 2*largest)
			r[i].squares = d.Float64(0, 4*largest*largest*r[i].count)
			r[i].low, r[i].high = d.Float64(-largest, largest), d.Float64(-largest, largest)
		}
		r[i].values, r[i].isTooRich = d.Strings(MaxCategories), d.Bool()
		r[i].present, r[i].hasMissing = d.Int(maxRows), d.Bool()
		d.Require(r[i].present == 0 || len(r[i].values) > 0, "the report's parts do not agree")
	}
	return r
}
