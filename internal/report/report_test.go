package report

import (
	"bytes"
	"encoding/base64"
	"html"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/files"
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

func photo(path string, content []byte) files.Member {
	return files.Member{Path: path, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }}
}

func blank(t *testing.T, width, height int) []byte {
	var out bytes.Buffer
	if err := png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func firstLetter(id string) string { return strings.Trim(id[:1], "?") }

func TestUsersTextStaysText(t *testing.T) {
	searches := Searches{Rankings: []Ranking{{Query: markup}}, Label: firstLetter, Tags: map[string][]string{markup: {markup}}}
	page, _, err := Matches(searches, MatchOptions{Images: Album{markup: photo("p", blank(t, 8, 8))}}, func(int) {})
	wantOnlyText(t, page, err, 3) // the photo's label, the id and the tag

	rows := table.NewBatch(table.NewStrings("who", []string{markup, "me"}), table.NewNumbers("k", []int64{1, 1}), table.NewNumbers("map", []float64{1, 2}))
	layout := study.Layout{Title: markup, Sections: []study.Plan{{Note: markup, X: "k", Y: []string{"map"}}}}
	s, err := study.New([]table.Table{table.Of(table.Meta{}, rows)}, sweep.Catalogue{{Name: "map"}}, layout)
	if err != nil {
		t.Fatal(err)
	}
	page, err = Figures(s)
	wantOnlyText(t, page, err, 5) // the title twice, the note, the legend and the table
}

func TestVerdicts(t *testing.T) {
	scores := []float64{4, 3, 2, 1}
	searches := Searches{Label: firstLetter, Rankings: []Ranking{
		{Query: "a1", IDs: []string{"a1", "a2", "b1", "a3"}, Scores: scores},
		{Query: "b1", IDs: []string{"a1", "b2"}, Scores: scores},
		{Query: "?", IDs: []string{"a1"}, Scores: scores},
		{Query: "a2", IDs: []string{"a1"}, Scores: scores},
	}}
	page, _, err := Matches(searches, MatchOptions{Queries: 3, Top: 3}, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, card := range regexp.MustCompile(`class="card (\w*)"`).FindAllSubmatch(page, -1) {
		got = append(got, string(card[1]))
	}
	if want := []string{"", "itself", "right", "wrong", "", "wrong", "right", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, want := range []string{"3 of 4 queries, each with up to 3 matches", "right for 1 of the 2 shown"} {
		if !bytes.Contains(page, []byte(want)) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAPageHoldsEachPhotoOnceAndSmall(t *testing.T) {
	album := Album{"wide": photo("wide.png", blank(t, 800, 200)), "broken": photo("broken.png", []byte("no photo"))}
	ranking := Ranking{Query: "wide", IDs: []string{"wide", "broken", "absent"}, Scores: []float64{3, 2, 1}}
	page, missing, err := Matches(Searches{Rankings: []Ranking{ranking, ranking}, Label: firstLetter}, MatchOptions{Images: album}, func(int) {})
	if err != nil || !slices.Equal(missing, []string{"absent", "broken"}) {
		t.Fatalf("missing %q, %v", missing, err)
	}
	found := regexp.MustCompile(`base64,([^"]*)`).FindAllSubmatch(page, -1)
	if len(found) != 1 {
		t.Fatalf("%d thumbnails", len(found))
	}
	small, err := jpeg.DecodeConfig(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(found[0][1])))
	if err != nil || small.Width != 192 || small.Height != 48 {
		t.Errorf("got %d × %d, %v", small.Width, small.Height, err)
	}
}
