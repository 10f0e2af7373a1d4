package model

import (
	"encoding/json"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// recipeColumn carries a codebook's recipe, in its first row, through formats that have no metadata.
// Without it, the words would be compared with numbers in other units.
const recipeColumn = "gossipdex.preparation"

// TableAs is Table for a format. As text or CSV, a codebook that was learnt on named columns has those too,
// in their own units: a number's mean, and a category's commonest value.
func (m *Model) TableAs(format table.Format) (table.Table, error) {
	t, err := m.Table()
	if err != nil || format.HasMetadata() {
		return t, err
	}
	all, err := t.ReadAll()
	if err != nil {
		return t, err
	}
	words := vec.Blocks(batch.Map(m.Codebooks, Codebook.Words)).Joined()
	switch {
	case m.IsSpherical(): // its words are directions, in no column's units
	case m.Recipe != nil && !m.Recipe.IsList:
		all = withNamed(all, format, unprepared(m.Recipe, words))
	default:
		all = withNamed(all, format, coordinates(m.Meta.Space.Columns, words.Plus(m.Origin), m.Origin != nil))
	}
	if m.Recipe != nil && format != table.Text {
		stated, isFirst := make([]string, all.Rows()), make([]bool, all.Rows())
		stated[0], isFirst[0] = string(m.Recipe.Marshal()), true
		all = all.With(table.NewStrings(recipeColumn, stated).WithNulls(isFirst))
	}
	return table.Of(t.Meta, all), nil
}

// TableAs is Table for a format. As text or CSV, a PCA that was learnt on named columns has one for each coordinate.
func (p *Projection) TableAs(format table.Format) (table.Table, error) {
	t, err := p.Table()
	if err != nil || format.HasMetadata() {
		return t, err
	}
	names := p.Meta.Space.Columns
	if p.Recipe != nil && !p.Recipe.IsList {
		names = p.Recipe.Coordinates()
	}
	all, err := t.ReadAll()
	return table.Of(t.Meta, withNamed(all, format, coordinates(names, p.rows(), p.Origin != nil))), err
}

// withNamed adds the user's columns to a model's, where people read them. In text they stand for the vector.
func withNamed(model table.Batch, format table.Format, named []table.Column) table.Batch {
	if len(named) == 0 || format == table.JSONLines {
		return model
	}
	// Any of these would be taken for a part of the model when it is read again.
	reserved := slices.DeleteFunc(append(statisticsNames(), table.Node, recipeColumn), model.Has)
	standIns := batch.Map(reserved, func(name string) table.Column { return table.NewNulls(name, model.Rows()) })
	both := model.With(standIns...).Beside(table.NewBatch(named...)).Without(reserved...)
	if format == table.Text {
		return both.Without(table.Vector)
	}
	return both
}

// coordinates makes a column of each coordinate of some rows.
func coordinates(names []string, rows []float64, needsFloat64 bool) (columns []table.Column) {
	for j, name := range names {
		values := batch.Map(slices.Collect(slices.Chunk(rows, len(names))), func(row []float64) float64 { return row[j] })
		if needsFloat64 {
			columns = append(columns, table.NewNumbers(name, values))
		} else {
			columns = append(columns, table.NewNumbers(name, batch.Map(values, func(x float64) float32 { return float32(x) })))
		}
	}
	return columns
}

// unprepared has a column for each of a recipe's, which says what the words stand for.
func unprepared(recipe *prepare.Recipe, words vec.Matrix) (columns []table.Column) {
	rows := slices.Collect(slices.Chunk(words.Floats, words.Dim))
	first := 0
	for _, c := range recipe.Columns {
		if c.IsCategory() {
			columns = append(columns, table.NewStrings(c.Name, batch.Map(rows, func(word []float32) string {
				shares := word[first:][:c.Width()]
				return c.Categories[slices.Index(shares, slices.Max(shares))]
			})))
		} else {
			columns = append(columns, table.NewNumbers(c.Name, batch.Map(rows, func(word []float32) float64 { return c.Unscaled(word[first]) })))
		}
		first += c.Width()
	}
	return columns
}

// readRecipe gives the one that a codebook's rows carry, if any.
func readRecipe(all table.Batch) (recipe *prepare.Recipe, err error) {
	if !all.Has(recipeColumn) {
		return nil, nil
	}
	column := all.Column(recipeColumn)
	cells, err := column.Strings()
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(table.JSONText(slices.Max(cells))), &recipe); err != nil {
		return nil, column.Errorf(-1, "no longer says how the table was prepared: %w", err)
	}
	return recipe, nil
}
