package table

import "testing"

func TestGatherBytesOfEveryShape(t *testing.T) {
	value := func(row, column int) uint8 { return uint8(31*row + 7*column) }
	for _, dim := range []int{1, 7, 8, 9, 68} {
		for _, rows := range []int{0, 1, 8, 15, 531} {
			columns := make([]Column, dim)
			for j := range columns {
				values := make([]uint8, rows)
				for i := range values {
					values[i] = value(i, j)
				}
				columns[j] = NewNumbers("", values)
			}
			got, err := new(Narrowing).Gather(columns)
			if err != nil || got.Rows() != rows {
				t.Fatal(got.Rows(), err)
			}
			for at, b := range got.Bytes {
				if b != value(at/dim, at%dim) {
					t.Fatalf("%d × %d: element %d is wrong", rows, dim, at)
				}
			}
		}
	}
}
