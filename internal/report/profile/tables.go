package profile

import (
	"math"
	"slices"
	"strconv"

	"gossipdex/internal/batch"
	"gossipdex/internal/clustering"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// The kinds of the wide table and of the long one.
const (
	kindClusters table.Kind = "clusters"
	kindProfiles table.Kind = "profiles"
)

// Their columns, beside model.WordColumn.
const (
	countColumn     = "count"
	shareColumn     = "share"
	standsOutColumn = "stands_out"
	nameColumn      = "column"
	valueColumn     = "value"
	withinColumn    = "within"
	overallColumn   = "overall"
	effectColumn    = "effect"
)

// Wide has a row for each cluster: its size, what stands out, and each column's mean or commonest value.
func (p *Profiles) Wide() table.Table {
	var columns []table.Column
	for _, c := range p.major() {
		if c.isCategory() {
			columns = append(columns, texts(c.Name, batch.Map(c.Traits, func(t clustering.Trait) string { return t.Commonest })))
		} else {
			columns = append(columns, numbers(c.Name, batch.Map(c.Traits, func(t clustering.Trait) float64 { return t.Within })))
		}
	}
	return table.Of(table.Meta{Kind: kindClusters}, p.summary().Beside(table.NewBatch(columns...)))
}

func (p *Profiles) summary() table.Batch {
	words := batch.Range(len(p.Sizes))
	return p.sizesOf(words).With(table.NewNumbers(shareColumn, p.shares()), table.NewStrings(standsOutColumn, batch.Map(words, p.standsOut)))
}

func (p *Profiles) sizesOf(words []int) table.Batch {
	return table.NewBatch(
		table.NewNumbers(model.WordColumn, batch.Map(words, func(word int) uint32 { return uint32(word) })),
		table.NewNumbers(countColumn, batch.Map(words, func(word int) int64 { return int64(p.Sizes[word]) })))
}

// ForReading is Wide cut in two, to fit a terminal. Its second part has a row for each column, if those outnumber the clusters.
func (p *Profiles) ForReading() []table.Table {
	summary := table.Of(table.Meta{}, p.summary())
	columns := p.major()
	if len(columns) == 0 {
		return []table.Table{summary}
	}
	var values table.Batch
	words := batch.Range(len(p.Sizes))
	if len(columns) > len(words) {
		values = table.NewBatch(table.NewStrings(model.WordColumn, batch.Map(columns, func(c Column) string { return c.Name })))
		for _, word := range words {
			values = values.With(table.NewStrings(strconv.Itoa(word), batch.Map(columns, func(c Column) string { return typical(c.Traits[word]) })))
		}
	} else {
		values = p.sizesOf(words).Without(countColumn).Beside(table.NewBatch(batch.Map(columns, func(c Column) table.Column {
			return table.NewStrings(c.Name, batch.Map(c.Traits, typical))
		})...))
	}
	return []table.Table{summary, table.Of(table.Meta{}, values)}
}

// typical is the mean or the commonest value, for a reader.
func typical(t clustering.Trait) string {
	if t.Commonest != "" || math.IsNaN(t.Within) {
		return t.Commonest
	}
	return sweep.Rounded(t.Within, digitsFor(t)+1)
}

// Long has a row for each cluster and column. Where there is no column, each cluster has a row without one.
func (p *Profiles) Long() table.Table {
	columns := p.Columns
	if len(columns) == 0 {
		columns = []Column{{Traits: slices.Repeat([]clustering.Trait{{Within: math.NaN(), Overall: math.NaN()}}, len(p.Sizes))}}
	}
	var words []int
	var names, values []string
	var within, overall, effects []float64
	for word := range p.Sizes {
		for _, c := range columns {
			t := c.Traits[word]
			words = append(words, word)
			names = append(names, c.Name)
			values = append(values, t.Value)
			within = append(within, t.Within)
			overall = append(overall, t.Overall)
			effects = append(effects, t.Effect)
		}
	}
	return table.Of(table.Meta{Kind: kindProfiles}, p.sizesOf(words).With(texts(nameColumn, names), texts(valueColumn, values),
		numbers(withinColumn, within), numbers(overallColumn, overall), numbers(effectColumn, effects)))
}

// numbers has a null for what is not finite.
func numbers(name string, values []float64) table.Column {
	return table.NewNumbers(name, values).WithNulls(batch.Map(values, func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }))
}

// texts has a null for what is empty.
func texts(name string, values []string) table.Column {
	return table.NewStrings(name, values).WithNulls(batch.Map(values, func(s string) bool { return s != "" }))
}
