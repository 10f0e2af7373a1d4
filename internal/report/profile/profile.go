// Package profile shows what clusters are like: as tables, in words, and as a heat map.
package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gossipdex/internal/clustering"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
)

// Profiles describes the clusters of a table.
type Profiles struct {
	// Sizes has each cluster's number of vectors.
	Sizes   []int
	Columns []Column
	// Notes say what was left out.
	Notes []string
}

// Column has a trait for each cluster.
type Column struct {
	Name   string
	Traits []clustering.Trait
}

func (c Column) isCategory() bool {
	return slices.ContainsFunc(c.Traits, func(t clustering.Trait) bool { return t.Value != "" })
}

func (c Column) hasName() bool { return !ingest.IsInvented(c.Name) }

// major leaves out coordinates without names, if they are too many to read.
func (p *Profiles) major() []Column {
	const few = 32
	if named := sweep.Filter(p.Columns, Column.hasName); len(p.Columns)-len(named) > few {
		return named
	}
	return p.Columns
}

func (p *Profiles) shares() []float64 {
	total := 0
	for _, size := range p.Sizes {
		total += size
	}
	shares := make([]float64, len(p.Sizes))
	for word, size := range p.Sizes {
		shares[word] = float64(size) / float64(total)
	}
	return shares
}

// standsOut puts a cluster's largest differences from the whole into words.
func (p *Profiles) standsOut(word int) string {
	const most, smallEffect = 3, 0.2
	effect := func(c Column) float64 { return math.Abs(c.Traits[word].Effect) }
	isNotable := func(c Column) bool { return effect(c) >= smallEffect }
	notable := sweep.Filter(p.major(), isNotable)
	if len(notable) == 0 {
		notable = sweep.Filter(p.Columns, isNotable)
	}
	slices.SortStableFunc(notable, func(a, b Column) int { return cmp.Compare(effect(b), effect(a)) })
	var phrases []string
	for _, c := range notable[:min(most, len(notable))] {
		phrases = append(phrases, phrase(c.Name, c.Traits[word]))
	}
	return strings.Join(phrases, "; ")
}

func phrase(column string, t clustering.Trait) string {
	if t.Value != "" {
		relation := "="
		if t.Effect < 0 {
			relation = " not "
		}
		return fmt.Sprintf("%s%s%s (%s)", column, relation, t.Value, compareShares(t))
	}
	direction := "high"
	if t.Effect < 0 {
		direction = "low"
	}
	digits := digitsFor(t)
	return fmt.Sprintf("%s %s (%s vs %s)", column, direction, sweep.Rounded(t.Within, digits), sweep.Rounded(t.Overall, digits))
}

// compareShares gives those that have a category, or those that do not if the cluster is short of it.
func compareShares(t clustering.Trait) string {
	if t.Effect < 0 {
		return percent(1-t.Within) + " vs " + percent(1-t.Overall)
	}
	return percent(t.Within) + " vs " + percent(t.Overall)
}

// digitsFor is enough to show a difference that is small beside the numbers, as between two latitudes.
func digitsFor(t clustering.Trait) int {
	const usual, most = 3, 15
	deviations := math.Abs(t.Overall * t.Effect / (t.Within - t.Overall)) // between the mean of all and 0
	if !(deviations > 1) {
		return usual
	}
	return int(min(most, max(usual, 2+math.Round(math.Log10(deviations)))))
}

// percent gives 0% and 100% only to none and to all.
func percent(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share < 1 && share > 0.999:
		return ">99.9%"
	case share > 0 && share < 0.01, share < 1 && share > 0.99:
		return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(100*share, 'f', 0, 64) + "%"
}
