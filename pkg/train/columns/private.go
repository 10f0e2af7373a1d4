package columns

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/wire"
)

// Query is a node's part in learning findings privately, for any one row.
//
// In the first round, each node names the values that are common among its own rows. In each of the others,
// every number that is still unsettled gets a histogram about its mean so far.
func (r Rules) Query(shard Shard) privacy.Query[*Findings] { return &query{r, shard} }

type query struct {
	Rules
	shard Shard
}

// The shares of the budget. A later histogram pays only for the columns that it measures.
const namesShare, roughShare, fineShare, laterShare = 0.08, 0.03, 0.08, 0.04

// The rounds after that for names.
const roughRound, fineRound, lastRound = 1, 2, 6

func (q *query) Start() *Findings {
	f := &Findings{columns: make([]finding, len(q.Fields))}
	for i, field := range q.Fields {
		f.columns[i].verdict = awaitsNames
		if field.Role == prepare.Number {
			f.columns[i].verdict = awaitsNumbers
		}
	}
	if f.count(awaitsNames) == 0 {
		f.rounds = roughRound
	}
	return f
}

func (q *query) Size(f *Findings) int {
	if f.rounds < roughRound {
		return 1 // the number of rows
	}
	return histogramSize * f.count(awaitsNumbers)
}

func (q *query) Share(f *Findings) float64 {
	if f.rounds <= fineRound {
		return []float64{namesShare, roughShare, fineShare}[f.rounds]
	}
	return laterShare * float64(f.count(awaitsNumbers)) / float64(len(f.columns)-f.count(category))
}

// nameWeight is what a row adds to each of its names, and to the number of rows.
func nameWeight(f *Findings) float64 { return 1 / math.Sqrt(float64(1+f.count(awaitsNames))) }

// Names implements privacy.Lister. Each starts with the number of its column.
func (q *query) Names(f *Findings) (counts map[string]int, weight float64) {
	counts = map[string]int{}
	for _, i := range f.those(awaitsNames) {
		for name, count := range q.shard.Counts(q.Fields[i].Name) {
			if !isNoName(name) {
				counts[fmt.Sprint(i, " ", name)] = count
			}
		}
	}
	return counts, nameWeight(f)
}

func (q *query) Sums(f *Findings) []float64 {
	if f.rounds < roughRound {
		return []float64{nameWeight(f) * float64(q.shard.Rows())}
	}
	measured := f.those(awaitsNumbers)
	sums := make([]float64, q.Size(f))
	parallel.For(len(measured), func(_, place int) {
		i := measured[place]
		histogram(sums[place*histogramSize:][:histogramSize]).add(q.shard.numbers(q.Fields[i].Name), f.columns[i].mean)
	})
	floats.Scale(1/math.Sqrt(float64(len(measured))), sums)
	return sums
}

func (q *query) Next(f *Findings, e privacy.Estimate) (*Findings, error) {
	next := f.next()
	if f.rounds < roughRound {
		q.takeNames(next, e)
		return next, nil
	}
	measured := f.those(awaitsNumbers)
	unit := math.Sqrt(float64(len(measured)))
	floats.Scale(unit, e.Sums)
	for place, i := range measured {
		h := histogram(e.Sums[place*histogramSize:][:histogramSize])
		next.columns[i] = f.columns[i].refined(h.summary(unit*math.Sqrt(e.Variance)), f.rounds)
	}
	return next, nil
}

// takeNames makes a category of each column in which the common values cover enough rows.
func (q *query) takeNames(f *Findings, e privacy.Estimate) {
	// Numbers lose their size by becoming categories, so nearly all of them must have one.
	needed := map[prepare.Role]float64{prepare.Text: 0.2, prepare.Code: 0.9}
	weights := map[int]map[string]float64{}
	for _, i := range f.those(awaitsNames) {
		weights[i] = map[string]float64{}
	}
	for key, weight := range e.Names {
		prefix, name, _ := strings.Cut(key, " ")
		if i, err := strconv.Atoi(prefix); err == nil && weights[i] != nil && !isNoName(name) {
			weights[i][name] = weight
		}
	}
	for i, common := range weights {
		names := privacy.Heaviest(common, MaxCategories)
		var covered float64
		for _, name := range names {
			covered += common[name]
		}
		missing, role := common[prepare.Missing], q.Fields[i].Role
		switch {
		case covered-missing > max(0, needed[role]*(e.Sums[0]-missing)):
			f.columns[i] = newCategory(names)
		case role == prepare.Code:
			f.columns[i].verdict = awaitsNumbers
		default:
			f.columns[i].verdict = rare
		}
	}
	f.limitNames()
}

// refined is a number's finding after the histogram of a round.
func (f finding) refined(s summary, round int) finding {
	if s.count == 0 && round < fineRound {
		return f
	} else if s.count == 0 {
		return finding{verdict: faint}
	}
	centre := f.mean
	f.mean, f.low, f.high = centre+s.mean, centre+s.low, centre+s.high
	f.deviation = math.Sqrt(max(0, s.meanSquare-s.mean*s.mean))
	// Far from the mean, the bins are too wide to show the spread.
	isNear := s.mean*s.mean < s.meanSquare/4
	switch {
	case round < fineRound:
	case isNear:
		f.verdict = number
	case s.meanSquare == 0 || round >= lastRound:
		f.verdict = flat
	}
	return f
}

func (q *query) Limits() (sums, bytes int) { return histogramSize * len(q.Fields), q.maxBytes() }

func (q *query) DecodeStage(d *wire.Decoder) *Findings {
	f := q.decode(d)
	d.Require(f.count(unknown) == 0 && (f.rounds < roughRound) == (f.count(awaitsNames) > 0), "the findings do not agree with their round")
	return f
}
