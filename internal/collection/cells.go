package collection

import (
	"encoding/json"
	"slices"

	"gossipdex/pkg/table"
)

// OwnCodebookSetting records that each row was encoded with the codebook of its own node.
const OwnCodebookSetting = "own_codebook"

// CellsColumn holds a row's nearest few words, nearest first.
const CellsColumn = "cells"

// Cells says what the numbers in a table's CellsColumn mean. It is the JSON in the metadata's details.
type Cells struct {
	// Fingerprint identifies the codebook and the way of ranking its words.
	Fingerprint string `json:"cells_fingerprint"`
	// Words is the size of that codebook.
	Words int `json:"cells_words"`
}

// CellsSetting repeats the fingerprint among the settings, of which a join of files keeps them all.
const CellsSetting = "cells_fingerprint"

// CellsOf returns what a table says of its cells, which is nothing if encode keywords did not make them. It
// fails for a table that was joined from files with different cells.
func CellsOf(t table.Table) (cells Cells, err error) {
	if t.Meta.Details != nil {
		if err := json.Unmarshal(t.Meta.Details, &cells); err != nil {
			return Cells{}, t.Errorf("damaged metadata: %w", err)
		}
	}
	for _, stage := range t.Meta.Stages {
		if other, has := stage.Settings[CellsSetting]; has && other != cells.Fingerprint {
			return Cells{}, t.Errorf("its cells come from different codebooks, with the fingerprints %q and %q", cells.Fingerprint, other)
		}
	}
	return cells, nil
}

// WithoutCells drops a table's cells, and all record of them. A user's own column of that name stays.
func WithoutCells(t table.Table) (table.Table, error) {
	t.Meta.Stages = slices.DeleteFunc(slices.Clone(t.Meta.Stages), func(s table.Stage) bool { return s.Settings[CellsSetting] != nil })
	if c := t.Schema.Column(CellsColumn); c.NumberDepth() != 1 && t.Meta.Numerals.Of(c) != table.JSONVector && !c.IsUntyped() {
		return t, nil
	}
	return t.Map(func(b table.Batch) (table.Batch, error) { return b.Without(CellsColumn), nil })
}
