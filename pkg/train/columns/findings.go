package columns

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/wire"
)

// Findings is what the nodes know of each column after some rounds. It is never changed once made.
type Findings struct {
	rounds  int
	columns []finding
}

type finding struct {
	verdict verdict
	// names are a category's.
	names                      []string
	mean, deviation, low, high float64
}

type verdict int

const (
	// A column is unknown at first. It may then wait for its names, or for its numbers to be measured.
	unknown verdict = iota
	awaitsNames
	awaitsNumbers

	category
	number

	// The rest are left aside.
	distinct
	empty
	tooMany
	rare
	faint
	flat
)

var causes = map[verdict]string{
	distinct: fmt.Sprintf("its values are nearly all distinct, or over %d in number, or over %d bytes long", MaxCategories, MaxNameBytes),
	empty:    "it has no values",
	rare:     "too few of its values are common enough to be named privately; they need more rows or a larger --epsilon",
	faint:    "it has too few values to show through the noise; they need more rows or a larger --epsilon",
	flat:     "all but a few of its values are the same, and privacy hides those",
}

// newCategory puts the missing value first, then numbers by their size, and then text.
func newCategory(names []string) finding {
	ranks := make(map[string]float64, len(names))
	for _, name := range names {
		value, err := strconv.ParseFloat(name, 64)
		if err != nil || math.IsNaN(value) {
			value = math.Inf(1)
		}
		ranks[name] = value
	}
	ranks[prepare.Missing] = math.Inf(-1)
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(ranks[a], ranks[b]), cmp.Compare(a, b)) })
	return finding{verdict: category, names: names}
}

// limitNames gives up the categories that bring the names of all past their limit.
func (f *Findings) limitNames() {
	names := 0
	for i, c := range f.columns {
		names += len(c.names)
		if c.verdict == category && names > MaxAllCategories {
			f.columns[i] = finding{verdict: tooMany}
		}
	}
}

// those lists the columns with a verdict.
func (f *Findings) those(v verdict) (columns []int) {
	for i, c := range f.columns {
		if c.verdict == v {
			columns = append(columns, i)
		}
	}
	return columns
}

func (f *Findings) count(v verdict) int { return len(f.those(v)) }

// next is a copy for the round that follows.
func (f *Findings) next() *Findings { return &Findings{f.rounds + 1, slices.Clone(f.columns)} }

// Final implements gossip.State.
func (f *Findings) Final() bool {
	return f.count(unknown)+f.count(awaitsNames)+f.count(awaitsNumbers) == 0
}

// Step implements gossip.State.
func (*Findings) Step() gossip.Step { return nil }

// Encode implements wire.Message.
func (f *Findings) Encode(e *wire.Encoder) {
	e.Uint(uint64(f.rounds))
	for _, c := range f.columns {
		e.Uint(uint64(c.verdict))
		e.Strings(c.names)
		e.Float64s(c.mean, c.deviation, c.low, c.high)
	}
}

const (
	// largest is the greatest number that is measured. The sums of such squares are finite.
	largest = 1e100
	// maxRounds is the most that a Task or a Query takes.
	maxRounds = 8
)

// maxBytes bounds the encoding of findings.
func (r Rules) maxBytes() int {
	const perColumn, perName = 64, MaxNameBytes + 2
	return perColumn*len(r.Fields) + perName*r.Widest().Dim()
}

func (r Rules) decode(d *wire.Decoder) *Findings {
	f := &Findings{rounds: d.Int(maxRounds), columns: make([]finding, len(r.Fields))}
	names := 0
	for i, field := range r.Fields {
		c := finding{verdict: verdict(d.Int(int(flat))), names: d.Strings(MaxCategories)}
		c.mean, c.deviation = d.Float64(-4*largest, 4*largest), d.Float64(0, 4*largest)
		c.low, c.high = d.Float64(-4*largest, 4*largest), d.Float64(-4*largest, 4*largest)
		d.Require(c.suits(field.Role) && !slices.ContainsFunc(c.names, isNoName), "the findings on a column do not agree with its kind")
		names += len(c.names)
		f.columns[i] = c
	}
	d.Require(names <= MaxAllCategories && (f.rounds < maxRounds || f.Final()), "the findings are past their limits")
	return f
}

// suits reports whether a column that was read for a role has what the verdict takes.
func (f finding) suits(role prepare.Role) bool {
	switch f.verdict {
	case category:
		return role != prepare.Number && len(f.names) > 0
	case awaitsNames:
		return role != prepare.Number
	case awaitsNumbers, number, flat:
		return mayBeNumber(role)
	}
	return true
}

func mayBeNumber(role prepare.Role) bool { return role == prepare.Number || role == prepare.Code }

func isNoName(name string) bool { return len(name) > MaxNameBytes || !utf8.ValidString(name) }
