package table

import (
	"slices"
	"testing"
)

func TestJSONValuesStayValues(t *testing.T) {
	column := NewJSON("v", []string{`{"a": [1, null]}`, "", "3", "[\n1]", "{"}).WithNulls([]bool{true, false, true, true, true})
	all, err := Concat([]Batch{NewBatch(column), NewBatch(column.Take([]int{2, -1}))})
	if err != nil {
		t.Fatal(err)
	}
	want := `{"v":{"a": [1, null]}}
{"v":null}
{"v":3}
{"v":[ 1]}
{"v":"{"}
{"v":3}
{"v":null}
`
	if got := string(written(t, JSONLines, Of(Meta{}, all))); got != want {
		t.Errorf("got %s", got)
	}
	for _, format := range Formats {
		written(t, format, Of(Meta{}, all))
	}
	if got, err := all.Slice(0, 3).Column("v").Strings(); err != nil || !slices.Equal(got, []string{`{"a": [1, null]}`, "", "3"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
