package ingest

import (
	"math"
	"slices"
	"strings"

	"gossipdex/pkg/table"
)

// totalsCheck catches the row of totals at the foot of a spreadsheet, which would get a cell of its own.
type totalsCheck struct {
	// sum and scale add up the first coordinate of the rows so far, and its magnitude.
	sum, scale float64
}

var totalNames = []string{"total", "totals", "grand total", "sum", "totaux", "somme", "summe", "gesamt", "totale"}

// check asks both the name and the sum of the batch's last row, as a table of words may hold "total".
func (w *totalsCheck) check(b table.Batch, firstCoordinate func(row int) float64) error {
	names := b.Column(b.Names()[0])
	last := b.Rows() - 1
	if last < 0 || !names.IsText() {
		return nil
	}
	var value float64
	for row := range b.Rows() {
		value = firstCoordinate(row)
		if math.IsNaN(value) || math.IsInf(value, 0) {
			continue
		}
		w.sum += value
		w.scale += math.Abs(value)
	}
	name, _ := names.Take([]int{last}).Strings() // what is not text is no such name
	isCalledTotal := len(name) == 1 && slices.Contains(totalNames, strings.ToLower(strings.Trim(name[0], " :")))
	if isCalledTotal && math.Abs(w.sum-2*value) <= 1e-3*w.scale {
		return b.Errorf(last, "the row %q adds up the rows above it, and is no vector; remove it", name[0])
	}
	return nil
}
