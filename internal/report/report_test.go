package report

import (
	"bytes"
	"html"
	"strings"
	"testing"

	"gossipdex/internal/report/study"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/table"
)

const markup = `"><script>x</script></svg></style>`

func wantOnlyText(t *testing.T, page []byte, err error, times int) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(page, []byte("<script")) {
		t.Error("a user's text became markup")
	}
	if got := strings.Count(html.UnescapeString(string(page)), markup); got != times {
		t.Errorf("the text stands %d times, want %d", got, times)
	}
}

func TestUsersTextStaysTextAmongFigures(t *testing.T) {
	rows := table.NewBatch(table.NewStrings("who", []string{markup, "me"}), table.NewNumbers("k", []int64{1, 1}), table.NewNumbers("map", []float64{1, 2}))
	layout := study.Layout{Title: markup, Sections: []study.Plan{{Note: markup, X: "k", Y: []string{"map"}}}}
	s, err := study.New([]table.Table{table.Of(table.Meta{}, rows)}, sweep.Catalogue{{Name: "map"}}, layout)
	if err != nil {
		t.Fatal(err)
	}
	page, err := Figures(s)
	wantOnlyText(t, page, err, 5) // the title twice, the note, the legend and the table
}
