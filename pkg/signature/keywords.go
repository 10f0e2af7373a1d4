package signature

import (
	"cmp"
	"encoding/json"
	"fmt"

	"gossipdex/internal/collection"
	"gossipdex/internal/linalg"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Keywords gives each vector its nearest few words, and keeps it as it is. Under L2 nearness is by
// distance. Otherwise it is by angle, and a zero vector has no cells. An empty metric means the
// table's own, or else the codebook's.
func Keywords(in Source, m *model.Model, metric search.Metric, count int) (table.Table, error) {
	in.Table.Meta.Similarity = cmp.Or(in.Table.Meta.Similarity, m.Meta.Similarity)
	metric, err := in.Table.Metric(metric)
	if err = cmp.Or(in.RequireVectors(), err); err != nil {
		return table.Table{}, err
	}
	if m.IsSpherical() && (metric == search.L2 || metric == search.Cosine128) {
		return table.Table{}, fmt.Errorf("%s: it was learnt under --metric %s, so its cells do not suit %s", m.Name, m.Meta.Similarity, metric)
	}
	words, byAngle := metric.Values(m.Words()), metric != search.L2
	if byAngle {
		words = linalg.UnitRows(words)
	}
	cells := collection.Cells{Words: words.Rows(), Fingerprint: fingerprint(func(e *wire.Encoder) {
		e.Bool(byAngle)
		e.Uint(uint64(words.Dim))
		e.Float32s(m.Words().Floats...)
	}).String()}
	if in.Table, err = collection.WithoutCells(in.Table); err != nil {
		return table.Table{}, err
	}
	meta := in.meta(table.KindVectors, table.Meta{}, map[string]any{"cells": count, "cells_words": cells.Words, collection.CellsSetting: cells.Fingerprint})
	meta.Space, meta.Similarity = in.Layout.Space, string(metric)
	meta.Details, _ = json.Marshal(cells) // plain values cannot fail
	ranker := newRanker(words)
	return in.stream(transform{meta, m.Accept, 1 << 14, func(l lot) ([]table.Column, error) {
		l.vectors.Dim = words.Dim // the schema may not tell it
		x := metric.Values(l.vectors.Matrix)
		if byAngle {
			x = linalg.UnitRows(x)
		}
		var found []uint32
		offsets := []int{0}
		for row, nearest := range ranker.nearest(x, count) {
			if byAngle && linalg.IsZero(x.Row(row)) {
				nearest = nil
			}
			for _, near := range nearest {
				found = append(found, uint32(near.word))
			}
			offsets = append(offsets, len(found))
		}
		vectors := l.rows.Column(in.Layout.Columns[0])
		if in.Layout.IsWide {
			vectors = table.NewVectors("", l.vectors.Widened())
		}
		return []table.Column{vectors.Named(table.Vector), table.NewLists(collection.CellsColumn, table.NewNumbers("", found), offsets)}, nil
	}})
}
