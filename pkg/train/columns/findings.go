package columns

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"gossipdex/internal/batch"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/wire"
)

// Findings is what the nodes know of each column after some rounds. It is never changed once made.
type Findings struct {
	// rounds counts the histograms of a Query.
	rounds  int
	columns []finding
}

type finding struct {
	verdict verdict
	// isNumeric says that the column is a number if it is no category.
	isNumeric bool
	// names are a category's.
	names                      []string
	mean, deviation, low, high float64
}

type verdict int

const (
	// A column may wait for the kinds of its cells, for a count of its values, for their names, or for its numbers.
	awaitsKinds verdict = iota
	mayBeCategory
	awaitsNames
	awaitsNumbers

	category
	number

	// The rest are left aside.
	unwanted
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

func (r Rules) start() *Findings {
	return &Findings{columns: batch.Map(r.Fields, func(field prepare.Field) finding { return start(field.Role) })}
}

// next is a copy for the round that follows.
func (f *Findings) next() *Findings { return &Findings{f.rounds, slices.Clone(f.columns)} }

// Final implements gossip.State.
func (f *Findings) Final() bool { return !slices.ContainsFunc(f.columns, finding.isOpen) }

func (f finding) isOpen() bool {
	return f.verdict == awaitsKinds || f.verdict == mayBeCategory || f.verdict == awaitsNames || f.verdict == awaitsNumbers
}

// Step implements gossip.State.
func (*Findings) Step() gossip.Step { return nil }

// Encode implements wire.Message.
func (f *Findings) Encode(e *wire.Encoder) {
	e.Uint(uint64(f.rounds))
	for _, c := range f.columns {
		e.Uint(uint64(c.verdict))
		e.Bool(c.isNumeric)
		e.Strings(c.names)
		e.Float64s(c.mean, c.deviation, c.low, c.high)
	}
}

// largest is the greatest number that is measured. The sums of such squares are finite.
const largest = 1e100

// maxBytes bounds the encoding of findings.
func (r Rules) maxBytes() int {
	const perColumn, perName = 64, MaxNameBytes + 2
	return perColumn*len(r.Fields) + perName*r.Widest().Dim()
}

func (r Rules) decode(d *wire.Decoder) *Findings {
	f := &Findings{rounds: d.Int(mostHistograms), columns: make([]finding, len(r.Fields))}
	names := 0
	for i := range f.columns {
		c := finding{verdict: verdict(d.Int(int(flat))), isNumeric: d.Bool(), names: d.Strings(MaxCategories)}
		c.mean, c.deviation = d.Float64(-4*largest, 4*largest), d.Float64(0, 4*largest)
		c.low, c.high = d.Float64(-4*largest, 4*largest), d.Float64(-4*largest, 4*largest)
		d.Require((c.verdict == category) == (len(c.names) > 0) && !slices.ContainsFunc(c.names, isNoName), "the findings on a column do not agree")
		names += len(c.names)
		f.columns[i] = c
	}
	d.Require(names <= MaxAllCategories && (f.rounds < mostHistograms || f.Final()), "the findings are past their limits")
	return f
}

func isNoName(name string) bool { return len(name) > MaxNameBytes || !utf8.ValidString(name) }
