// Package evaluate computes the figures by which codebooks, signatures and searches are judged, checks
// them against earlier ones, and makes reports.
//
// An evaluation is a function from tables to a Result. It declares its figures at the top of its file,
// and prints them through those declarations; whatever else it prints counts as a setting.
package evaluate

import (
	"slices"

	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Figures returns those of all evaluations, in the order of a collected table's columns.
func Figures() sweep.Catalogue {
	return slices.Concat(mapFigures, modelFigures, hopsFigures, precisionFigures, indexFigures, describeFigures)
}

// VectorFinder locates the vectors of a table.
type VectorFinder func(table.Table) (*ingest.VectorLayout, error)

// Result is the outcome of one evaluation.
type Result struct {
	// Columns have one row each, and are in the order in which to show them.
	Columns []table.Column
	// Warnings say why the figures may mislead.
	Warnings []string
	// Sample has a row for each vector on which a silhouette was measured.
	Sample table.Table
	// meta holds the settings that led to the figures.
	meta table.Meta
}

func newResult(meta table.Meta, columns ...table.Column) *Result {
	return &Result{meta: meta, Columns: columns}
}

func (r *Result) add(columns ...table.Column) { r.Columns = append(r.Columns, columns...) }

// Table is one row: the figures, then the tags, then the settings.
func (r *Result) Table(tags map[string]any) table.Table {
	columns := sweep.WithSettings(r.Columns, tags, r.meta.Settings())
	return table.Of(table.Meta{Kind: table.KindFigures}, table.NewBatch(columns...))
}

// Check compares collected figures with bounds, or with those of an earlier run.
func Check(expected, found table.Table, comparison sweep.Comparison) (sweep.Outcome, error) {
	figures := Figures()
	rows, err := sweep.Rows(found)
	if err != nil {
		return sweep.Outcome{}, err
	}
	if sweep.IsBounds(expected) {
		bounds, err := sweep.ReadBounds(expected)
		return figures.CheckBounds(bounds, rows), err
	}
	earlier, err := figures.Read(expected)
	return figures.Compare(earlier, rows, comparison), err
}
