package signature

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"gossipdex/pkg/linalg"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// CellsColumn holds a row's nearest few words, nearest first.
const CellsColumn = "cells"

// Cells says what the numbers in a table's CellsColumn mean. It is the JSON in the metadata's details.
type Cells struct {
	// Fingerprint identifies the codebook and the way of ranking its words.
	Fingerprint string `json:"cells_fingerprint"`
	// Words is the size of that codebook.
	Words int `json:"cells_words"`
}

// cellsSetting repeats the fingerprint among the settings, of which a join of files keeps them all.
const cellsSetting = "cells_fingerprint"

// CellsOf returns what a table says of its cells, which is nothing if Keywords did not make them. It
// fails for a table that was joined from files with different cells.
func CellsOf(t table.Table) (cells Cells, err error) {
	if t.Meta.Details != nil {
		if err := json.Unmarshal(t.Meta.Details, &cells); err != nil {
			return Cells{}, t.Errorf("damaged metadata: %w", err)
		}
	}
	for _, stage := range t.Meta.Stages {
		if other, has := stage.Settings[cellsSetting]; has && other != cells.Fingerprint {
			return Cells{}, t.Errorf("its cells come from different codebooks, with the fingerprints %q and %q", cells.Fingerprint, other)
		}
	}
	return cells, nil
}

// withoutCells drops a table's cells, and all record of them. A user's own column of that name stays.
func withoutCells(t table.Table) (table.Table, error) {
	t.Meta.Stages = slices.DeleteFunc(slices.Clone(t.Meta.Stages), func(s table.Stage) bool { return s.Settings[cellsSetting] != nil })
	if c := t.Schema.Column(CellsColumn); c.NumberDepth() != 1 && !c.IsUntyped() {
		return t, nil
	}
	return t.Map(func(b table.Batch) (table.Batch, error) { return b.Without(CellsColumn), nil })
}

// Keywords gives each vector its nearest few words, and keeps it as it is. Under L2 nearness is by
// distance. Otherwise it is by angle, and a zero vector has no cells. An empty metric means the
// table's own, or else the codebook's.
func Keywords(in Source, m *model.Model, metric search.Metric, count int) (table.Table, error) {
	in.Table.Meta.Similarity = cmp.Or(in.Table.Meta.Similarity, m.Meta.Similarity)
	metric, err := search.MetricOf(in.Table, metric)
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
	cells := Cells{Words: words.Rows(), Fingerprint: fingerprint(func(e *wire.Encoder) {
		e.Bool(byAngle)
		e.Uint(uint64(words.Dim))
		e.Float32s(m.Words().Floats...)
	}).String()}
	if in.Table, err = withoutCells(in.Table); err != nil {
		return table.Table{}, err
	}
	meta := in.meta(table.KindVectors, table.Meta{}, map[string]any{"cells": count, "cells_words": cells.Words, cellsSetting: cells.Fingerprint})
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
		return []table.Column{vectors.Named(table.Vector), table.NewLists(CellsColumn, table.NewNumbers("", found), offsets)}, nil
	}})
}
