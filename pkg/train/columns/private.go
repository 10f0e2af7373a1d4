package columns

import (
	"fmt"
	"math"
	"slices"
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
// One round counts the kinds of cells. In the next, each node names the values that are common among its own
// rows. In each of the others, every number that is still unsettled gets a histogram about its mean so far.
func (r Rules) Query(shard Shard) privacy.Query[*Findings] { return &query{r, shard} }

type query struct {
	Rules
	shard Shard
}

// The shares of the budget. After a rough histogram and a fine one, later ones pay only for the columns that they measure.
const kindsShare, namesShare, roughShare, fineShare, laterShare = 0.03, 0.08, 0.03, 0.08, 0.04

const mostHistograms = 6

func (q *query) Start() *Findings { return q.start() }

// topic is what the next round asks, and of which columns.
func (f *Findings) topic() (verdict, []int) {
	for _, v := range []verdict{awaitsKinds, mayBeCategory} {
		if columns := f.those(v); columns != nil {
			return v, columns
		}
	}
	return awaitsNumbers, f.those(awaitsNumbers)
}

func (q *query) Size(f *Findings) int {
	switch topic, columns := f.topic(); topic {
	case awaitsKinds:
		return kindCount * len(columns)
	case awaitsNumbers:
		return histogramSize * len(columns)
	}
	return 1 // the number of rows, beside the names
}

func (q *query) Share(f *Findings) float64 {
	switch topic, columns := f.topic(); {
	case topic == awaitsKinds:
		return kindsShare
	case topic == mayBeCategory:
		return namesShare
	case f.rounds == 0:
		return roughShare
	case f.rounds == 1:
		return fineShare
	default:
		return laterShare * float64(len(columns)) / float64(len(columns)+f.count(number))
	}
}

// weight is what a row adds for each column of a round. With names, it adds as much to the number of rows.
func (f *Findings) weight() float64 {
	topic, columns := f.topic()
	if topic == mayBeCategory {
		return 1 / math.Sqrt(float64(1+len(columns)))
	}
	return 1 / math.Sqrt(float64(len(columns)))
}

// Names implements privacy.Lister. Each starts with the number of its column.
func (q *query) Names(f *Findings) (counts map[string]int, weight float64) {
	counts = map[string]int{}
	if topic, columns := f.topic(); topic == mayBeCategory {
		for _, i := range columns {
			for name, count := range q.shard.counts(q.Fields[i].Name) {
				if !isNoName(name) {
					counts[fmt.Sprint(i, " ", name)] = count
				}
			}
		}
	}
	return counts, f.weight()
}

func (q *query) Sums(f *Findings) []float64 {
	topic, columns := f.topic()
	if topic == mayBeCategory {
		return []float64{f.weight() * float64(q.shard.rows())}
	}
	sums := make([]float64, q.Size(f))
	own := slices.Collect(slices.Chunk(sums, len(sums)/len(columns)))
	parallel.For(len(columns), func(_, place int) {
		if i := columns[place]; topic == awaitsKinds {
			counted := q.shard.kinds(q.Fields[i].Name)
			copy(own[place], counted[:])
		} else {
			histogram(own[place]).add(q.shard.numbers(q.Fields[i].Name), f.columns[i].mean)
		}
	})
	floats.Scale(f.weight(), sums)
	return sums
}

func (q *query) Next(f *Findings, e privacy.Estimate) (*Findings, error) {
	next := f.next()
	topic, columns := f.topic()
	if topic == mayBeCategory {
		q.takeNames(next, e)
		return next, nil
	}
	if topic == awaitsNumbers {
		next.rounds++
	}
	const visible = 4 // deviations of the noise
	floats.Scale(1/f.weight(), e.Sums)
	own, noise := slices.Collect(slices.Chunk(e.Sums, len(e.Sums)/len(columns))), math.Sqrt(e.Variance)/f.weight()
	for place, i := range columns {
		if topic == awaitsKinds {
			next.columns[i] = kinds(own[place]).finding(q.Fields[i].Role, visible*noise)
		} else {
			next.columns[i] = f.columns[i].refined(histogram(own[place]).summary(noise), next.rounds)
		}
	}
	return next, nil
}

// takeNames makes a category of each column in which the common values cover enough rows.
func (q *query) takeNames(f *Findings, e privacy.Estimate) {
	weights := map[int]map[string]float64{}
	for _, i := range f.those(mayBeCategory) {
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
		missing := common[prepare.Missing]
		if covered-missing > max(0, f.columns[i].neededCover(q.Fields[i].Role)*(e.Sums[0]-missing)) {
			f.columns[i] = newCategory(names)
		} else {
			f.columns[i] = f.columns[i].asNoCategory(rare)
		}
	}
	f.limitNames()
}

// neededCover is the share of a column's values that must have names, for it to be a category.
func (f finding) neededCover(role prepare.Role) float64 {
	switch {
	case role == prepare.Category:
		return 0
	case f.isNumeric: // the others would lose their size
		return 0.9
	}
	return 0.2
}

// refined is a number's finding after so many histograms. The first is only rough.
func (f finding) refined(s summary, histograms int) finding {
	if s.count == 0 && histograms == 1 {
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
	case histograms == 1:
	case isNear:
		f.verdict = number
	case s.meanSquare == 0 || histograms >= mostHistograms:
		f.verdict = flat
	}
	return f
}

func (q *query) Limits() (sums, bytes int) { return histogramSize * len(q.Fields), q.maxBytes() }

func (q *query) DecodeStage(d *wire.Decoder) *Findings {
	f := q.decode(d)
	d.Require(f.count(awaitsNames) == 0, "the findings ask for all names")
	return f
}
