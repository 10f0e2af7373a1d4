package columns

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/floats"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/wire"
)

// Task is a node's part in learning exact findings, which are its states. It counts a column's distinct values
// by their hashes before it gathers their names, so that one of people's names is left aside unread.
func (r Rules) Task(shard Shard) gossip.Codec { return &task{r, shard} }

type task struct {
	Rules
	shard Shard
}

// report has a tally for each column.
type report []tally

type tally struct {
	kinds kinds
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

func (t *task) Start() gossip.State { return t.start() }

func (t *task) Measure(state gossip.State) gossip.Report {
	r := make(report, len(t.Fields))
	parallel.For(len(r), func(_, i int) {
		field := t.Fields[i]
		switch state.(*Findings).columns[i].verdict {
		case awaitsKinds:
			r[i].kinds = t.shard.kinds(field.Name)
		case mayBeCategory:
			r[i] = tallyOf(t.shard.counts(field.Name), hashOf)
		case awaitsNames:
			r[i] = tallyOf(t.shard.counts(field.Name), func(name string) string { return name })
		case awaitsNumbers:
			r[i].moments = momentsOf(t.shard.numbers(field.Name))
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
	floats.Add(t.kinds[:], other.kinds[:])
	return tally{t.kinds, t.moments.plus(other.moments), values, false, t.present + other.present, t.hasMissing || other.hasMissing}
}

func (t tally) isDistinct() bool {
	values := len(t.values)
	if t.hasMissing {
		values--
	}
	return t.isTooRich || prepare.AreDistinct(values, t.present)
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
	switch {
	case !f.isOpen():
		return f
	case f.verdict == awaitsKinds:
		return total.kinds.finding(role, 0)
	case f.verdict == awaitsNumbers && total.count > 0:
		return finding{verdict: number, mean: total.mean, deviation: math.Sqrt(total.squares / total.count), low: total.low, high: total.high}
	case total.isDistinct():
		return f.asNoCategory(distinct)
	case total.present == 0:
		return finding{verdict: empty}
	case f.verdict == mayBeCategory:
		return finding{verdict: awaitsNames, isNumeric: f.isNumeric}
	}
	return newCategory(total.values)
}

// Reopen implements gossip.Reopener. All rows are counted afresh.
func (t *task) Reopen(gossip.State) gossip.State { return t.Start() }

func (t *task) MaxMessage() int {
	const perColumn, perValue = 96, MaxNameBytes + 2
	return (perColumn + MaxCategories*perValue) * len(t.Fields)
}

func (t *task) DecodeState(d *wire.Decoder) gossip.State { return t.decode(d) }

func (r report) Fits(state gossip.State) bool {
	for i, t := range r {
		verdict := state.(*Findings).columns[i].verdict
		if len(t.values) > 0 && verdict != mayBeCategory && (verdict != awaitsNames || slices.ContainsFunc(t.values, isNoName)) {
			return false
		}
	}
	return true
}

func (r report) Encode(e *wire.Encoder) {
	for _, t := range r {
		if e.Bool(t.kinds != kinds{}) {
			e.Float64s(t.kinds[:]...)
		}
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
			copy(r[i].kinds[:], d.Float64s(kindCount, 0, maxRows))
		}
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
