package encode

import (
	"encoding/json"

	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Prepare gives the vectors that a model's recipe makes of a table's rows.
func Prepare(in Source, m *model.Prepared) (table.Table, error) {
	recipe := m.Recipe
	meta := in.meta(table.KindVectors, table.Meta{}, map[string]any{"encoder": "prepare"})
	meta.Space = table.Space{Fingerprint: recipe.Fingerprint()}
	meta.Similarity = string(search.L2)
	meta.Details, _ = json.Marshal(map[string]any{"coordinates": recipe.Coordinates()}) // plain values cannot fail
	takes := table.VectorType{Name: m.Name, Dim: recipe.Dim(), Space: meta.Space}
	return in.stream(transform{meta, takes, max(1, table.BatchBytes/4/takes.Dim), func(c chunk) ([]table.Column, error) {
		c.vectors.Dim = takes.Dim // the schema does not tell it
		return []table.Column{table.NewVectors(table.Vector, c.vectors.Widened())}, nil
	}})
}
