package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/clustering"
	"gossipdex/internal/report/sweep"
)

// HeatMap has the clusters side by side, and a row for each of the user's columns, those that part them most first.
type HeatMap struct {
	Clusters []Heading
	Rows     []Row
	HasMeans bool
	// MoreClusters and MoreRows are how many were left out, to keep the page legible.
	MoreClusters, MoreRows int
}

// Heading introduces a cluster.
type Heading struct {
	Word                    int
	Count, Share, StandsOut string
}

// Row is one column's cells. Overall is its mean, if it holds numbers.
type Row struct {
	Name, Overall string
	Cells         []Cell
}

// Cell is a mean, or a category with its shares of the cluster and of the whole.
type Cell struct {
	Text, Shares string
	// Colour is in CSS's hexadecimal notation.
	Colour string
}

// HeatMap shows the largest clusters and the most telling columns, if there are very many.
func (p *Profiles) HeatMap() HeatMap {
	const mostClusters, mostRows = 100, 100
	words := batch.Range(len(p.Sizes))
	slices.SortStableFunc(words, func(a, b int) int { return p.Sizes[b] - p.Sizes[a] })
	words = slices.Sorted(slices.Values(words[:min(mostClusters, len(words))]))
	shares := p.shares()
	columns := slices.Clone(p.Columns)
	slices.SortStableFunc(columns, func(a, b Column) int { return cmp.Compare(b.strength(shares), a.strength(shares)) })
	columns = columns[:min(mostRows, len(columns))]

	m := HeatMap{MoreClusters: len(p.Sizes) - len(words), MoreRows: len(p.Columns) - len(columns)}
	for _, word := range words {
		m.Clusters = append(m.Clusters, Heading{word, sweep.Rounded(float64(p.Sizes[word]), 3), percent(shares[word]), p.standsOut(word)})
	}
	for _, c := range columns {
		row := Row{Name: c.Name, Cells: batch.Map(words, func(word int) Cell { return cellOf(c.Traits[word]) })}
		if t := c.Traits[words[0]]; !c.isCategory() && !math.IsNaN(t.Overall) {
			row.Overall = sweep.Rounded(t.Overall, digitsFor(t)+1)
			m.HasMeans = true
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

// strength is the mean squared effect over all vectors. For numbers, that is the share of their variance that lies between the clusters.
func (c Column) strength(shares []float64) (sum float64) {
	for word, t := range c.Traits {
		sum += shares[word] * t.Effect * t.Effect
	}
	return sum
}

func cellOf(t clustering.Trait) Cell {
	switch colour := colourOf(t.Effect); {
	case t.Value == "":
		return Cell{typical(t), "", colour}
	case t.Effect < 0:
		return Cell{"not " + t.Value, compareShares(t), colour}
	default:
		return Cell{t.Value, compareShares(t), colour}
	}
}

// colourOf runs from blue through white to orange, which colour-blind readers can tell apart. Black text is legible on all of it.
func colourOf(effect float64) string {
	const fullEffect = 2
	full := [3]float64{240, 135, 60}
	if effect < 0 {
		full = [3]float64{90, 160, 220}
	}
	depth := min(1, math.Abs(effect)/fullEffect)
	colour := "#"
	for _, channel := range full {
		colour += fmt.Sprintf("%02x", int(math.Round(255-depth*(255-channel))))
	}
	return colour
}
