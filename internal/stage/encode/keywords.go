package encode

import (
	"cmp"
	"encoding/json"
	"fmt"

	"gossipdex/internal/collection"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Keywords gives each vector its nearest few words, and keeps it as it is. An empty metric means the
// table's own, or else the codebook's.
func Keywords(in Source, m *model.Model, metric search.Metric, count int) (table.Table, error) {
	if err := collection.RefuseBags(in.Table, in.Layout); err != nil {
		return table.Table{}, err
	}
	in.Table.Meta.Similarity = cmp.Or(in.Table.Meta.Similarity, m.Meta.Similarity)
	if m.Recipe != nil {
		in.Table.Meta.Similarity = cmp.Or(m.Meta.Similarity, string(search.L2)) // a table's rows are no directions
	}
	metric, err := in.Table.Metric(metric)
	if err != nil {
		return table.Table{}, err
	}
	if m.IsSpherical() && (metric == search.L2 || metric == search.Cosine128) {
		return table.Table{}, fmt.Errorf("%s: it was learnt under --metric %s, so its cells do not suit %s", m.Name, m.Meta.Similarity, metric)
	}
	in.Table, err = collection.WithoutCells(in.Table)
	if err != nil {
		return table.Table{}, err
	}
	if metric != search.L2 {
		m = m.Recentred(nil) // angles are about the true origin
	}
	in.Layout.Origin = m.Origin
	words := m.Codebooks[0].Words()
	cells := collection.Cells{Words: words.Rows(), Fingerprint: fingerprint(func(e *wire.Encoder) {
		e.Bool(metric != search.L2)
		e.Uint(uint64(words.Dim))
		e.Float64s(m.Origin...)
		e.Float32s(words.Floats...)
	}).String()}
	meta := in.meta(table.KindVectors, table.Meta{}, map[string]any{"cells": count, "cells_words": cells.Words, collection.CellsSetting: cells.Fingerprint})
	meta.Space = in.Layout.Space
	meta.Similarity = string(metric)
	meta.Details, _ = json.Marshal(cells) // plain values cannot fail

	finder := signature.NewCellFinder(words, metric)
	return in.stream(transform{meta, m.VectorType(), 1 << 14, func(c chunk) ([]table.Column, error) {
		c.vectors.Dim = words.Dim // the schema may not tell it
		found, offsets := finder.Nearest(c.vectors.Matrix, count)
		vectors := c.rows.Column(in.Layout.Columns[0])
		if in.Layout.IsWide {
			vectors = table.NewVectorsAbout("", c.vectors.Widened(), m.Origin)
		}
		return []table.Column{vectors.Named(table.Vector), table.NewLists(collection.CellsColumn, table.NewNumbers("", found), offsets)}, nil
	}})
}
