package collection

import (
	"math"
	"strings"
	"testing"

	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

func openSparse(signatures []search.Sparse, width int, binary bool) (*Collection, error) {
	columns := SparseColumns(signatures, search.SparseFormat{Width: width, Binary: binary})
	return Open(table.Of(table.Meta{}, table.NewBatch(columns...)), nil)
}

func TestUnsoundSparseSignaturesAreRefused(t *testing.T) {
	for _, s := range []search.Sparse{
		{Words: []uint32{2, 2}, Weights: []float32{1, 0}, Directions: []uint8{1, 2}},
		{Words: []uint32{search.MaxWords}, Weights: []float32{1}, Directions: []uint8{1}},
		{Words: []uint32{2}, Weights: []float32{float32(math.NaN())}, Directions: []uint8{1}},
	} {
		if _, err := openSparse([]search.Sparse{s}, 1, false); err == nil || !strings.Contains(err.Error(), "rising words") {
			t.Errorf("%v: got %v", s, err)
		}
	}
}
