package profile

import (
	"cmp"
	"math"
	"slices"

	"gossipdex/internal/clustering"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// Holds reports whether a table is one that Long or Wide made.
func Holds(t table.Table) bool {
	return t.Schema.Has(model.WordColumn) && t.Schema.Has(countColumn) && (t.Schema.Has(effectColumn) || t.Schema.Has(standsOutColumn))
}

// Read loads what Long made. Its rows may be in any order, and those of some columns may have been taken out.
func Read(t table.Table) (*Profiles, error) {
	if t.Schema.Has(standsOutColumn) {
		return nil, t.Errorf("a heat map needs the table of evaluate clusters --long")
	}
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	rows, err := readLong(all)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(rows, func(a, b longRow) int { return a.word - b.word })
	p := &Profiles{}
	places := map[string]int{}
	for _, row := range rows {
		if _, isKnown := places[row.column]; !isKnown {
			places[row.column] = len(p.Columns)
			p.Columns = append(p.Columns, Column{Name: row.column})
		}
		c := &p.Columns[places[row.column]]
		if row.word != len(c.Traits) {
			return nil, t.Errorf("word %d stands where word %d should among the rows of %q, which needs each once", row.word, len(c.Traits), c.Name)
		}
		c.Traits = append(c.Traits, row.Trait)
		p.Sizes = append(p.Sizes[:row.word], row.count)
	}
	if len(rows) == 0 || len(rows) != len(p.Sizes)*len(p.Columns) {
		return nil, t.Errorf("it needs a row for each word and column")
	}
	p.Columns = slices.DeleteFunc(p.Columns, func(c Column) bool { return c.Name == "" })
	return p, nil
}

type longRow struct {
	word, count int
	column      string
	clustering.Trait
}

func readLong(b table.Batch) ([]longRow, error) {
	words, wordErr := table.Numbers[uint32](b.Column(model.WordColumn))
	counts, countErr := table.Numbers[int64](b.Column(countColumn))
	names, nameErr := b.Column(nameColumn).Strings()
	values, valueErr := b.Column(valueColumn).Strings()
	within, withinErr := b.Column(withinColumn).Measurements(table.DecimalPoint)
	overall, overallErr := b.Column(overallColumn).Measurements(table.DecimalPoint)
	effects, effectErr := b.Column(effectColumn).Measurements(table.DecimalPoint)
	if err := cmp.Or(wordErr, countErr, nameErr, valueErr, withinErr, overallErr, effectErr); err != nil {
		return nil, err
	}
	rows := make([]longRow, b.Rows())
	for i := range rows {
		trait := clustering.Trait{Value: values[i], Within: within[i], Overall: overall[i], Effect: effects[i]}
		if math.IsNaN(trait.Effect) {
			trait.Effect = 0
		}
		rows[i] = longRow{int(words[i]), int(counts[i]), names[i], trait}
	}
	return rows, nil
}
