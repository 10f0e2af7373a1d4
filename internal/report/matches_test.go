package report

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/batch"
	"gossipdex/internal/files"
	"gossipdex/internal/thumbnail"
)

func file(path string, content []byte) files.Member {
	return files.Member{Path: path, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }}
}

// plain is a JPEG of one grey, by which a test knows it again on a page.
func plain(t *testing.T, width, height int, grey uint8) []byte {
	pixels := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(pixels, pixels.Rect, image.NewUniform(color.Gray{grey}), image.Point{}, draw.Src)
	var out bytes.Buffer
	if err := jpeg.Encode(&out, pixels, nil); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func firstLetter(id string) string { return strings.Trim(id[:1], "?") }

func noLabel(string) string { return "" }

func ranked(query string, ids ...string) Ranking {
	return Ranking{Query: query, Matches: batch.Map(ids, func(id string) Match { return Match{ID: id} })}
}

func render(t *testing.T, s Searches, o MatchOptions) (string, Gaps) {
	t.Helper()
	page, gaps, err := Matches(s, o, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	return string(page), gaps
}

// captures gives the first group of each match of a pattern.
func captures(pattern, text string) []string {
	return batch.Map(regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1), func(found []string) string { return found[1] })
}

func pictureOf(t *testing.T, page, class string) image.Image {
	t.Helper()
	data := captures(`\.`+class+` \{[^}]*base64,([^"]*)`, page)[0]
	small, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil {
		t.Fatal(err)
	}
	return small
}

// shown is what a card shows. Its grey is 0 if it has no photo.
type shown struct {
	grey          uint8
	verdict, tags string
}

func wantCards(t *testing.T, page string, want ...shown) {
	t.Helper()
	got := batch.Map(captures(`(?s)(<figure class="card.*?</figure>)`, page), func(card string) shown {
		s := shown{verdict: captures(`"card (\w*)"`, card)[0], tags: strings.Join(captures(`"tag"[^>]*>(\w*)`, card), " ")}
		for _, class := range captures(`"photo (t\d+)"`, card) {
			s.grey = color.GrayModel.Convert(pictureOf(t, page, class).At(0, 0)).(color.Gray).Y
		}
		return s
	})
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func wantTexts(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestUsersTextStaysTextAmongMatches(t *testing.T) {
	match := Match{ID: markup, Publisher: markup, Tags: []string{markup}, Points: []Point{{}}, Thumbnail: thumbnail.Thumbnail{JPEG: plain(t, 8, 8, 0), Width: 8, Height: 8}}
	options := MatchOptions{QueryImages: Album{markup: file("p", plain(t, 8, 8, 0))}, FolderNames: map[Folder]string{FirstFolder: markup}}
	page, _, err := Matches(Searches{Label: noLabel, Rankings: []Ranking{{Query: markup, Matches: []Match{match}}}}, options, func(int) {})
	wantOnlyText(t, page, err, 11) // four photos' labels, four ids, the publisher twice, and the tag

	group := Group{Keep: markup, KeepFolder: FirstFolder, Pairs: []Pair{{markup, match}}}
	page, _, err = Matches(Searches{AreGroups: true, Groups: []Group{group}}, options, func(int) {})
	wantOnlyText(t, page, err, 7) // two photos' labels, two ids, the publisher, the tag and the folder
}

func TestVerdicts(t *testing.T) {
	searches := Searches{Label: firstLetter, Rankings: []Ranking{
		ranked("a1", "a1", "a2", "b1", "a3"), ranked("b1", "a1", "b2"), ranked("?", "a1"), ranked("a2", "a1"),
	}}
	page, _ := render(t, searches, MatchOptions{Queries: 3, Top: 3})
	got := captures(`class="card (\w*)"`, page)
	if want := []string{"", "itself", "right", "wrong", "", "wrong", "right", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	wantTexts(t, page, "3 of 4 queries, with up to 3 matches each", "right for 1 of the 2 shown")
}

func TestAPageHoldsEachPhotoOnceAndSmall(t *testing.T) {
	album := Album{"wide": file("wide.jpg", plain(t, 800, 200, 0)), "broken": file("broken.png", []byte("no photo"))}
	ranking := ranked("wide", "wide", "broken", "absent", "false")
	ranking.Matches[3].Thumbnail.JPEG = []byte("<svg/>")
	page, gaps := render(t, Searches{Rankings: []Ranking{ranking, ranking}, Label: noLabel}, MatchOptions{Images: map[string]Album{"": album}})
	if !slices.Equal(gaps.Missing, []string{"absent", "broken"}) || !slices.Equal(gaps.Refused, []string{"false"}) {
		t.Errorf("got %+v", gaps)
	}
	if got := strings.Count(page, "base64,"); got != 1 {
		t.Fatalf("%d thumbnails", got)
	}
	if got := pictureOf(t, page, "t1").Bounds().Size(); got != image.Pt(192, 48) {
		t.Errorf("got %v", got)
	}
}

func TestNoPublisherIsShownWithWhatIsAnothers(t *testing.T) {
	const id, asked, anns, bobs, cys, dees = "IMG_0001.jpg", 32, 64, 96, 128, 160
	album := func(path string, grey uint8) Album { return Album{id: file(path, plain(t, 8, 8, grey))} }
	searches := Searches{Label: firstLetter, Tags: map[string][]string{id: {"mine"}}, Rankings: []Ranking{{Query: id, Matches: []Match{
		{ID: id, Publisher: "bob"},
		{ID: id, Publisher: "ann"},
		{ID: id, Publisher: "cy", Thumbnail: thumbnail.Thumbnail{JPEG: plain(t, 8, 8, cys)}, Tags: []string{"cys"}},
		{ID: id, Publisher: "dee", Thumbnail: thumbnail.Thumbnail{JPEG: plain(t, 8, 8, dees)}},
	}}}}
	cy, dee := shown{cys, "", "cys"}, shown{grey: dees}

	page, _ := render(t, searches, MatchOptions{Images: map[string]Album{"": album("ann", anns)}})
	wantCards(t, page, shown{anns, "", "mine"}, shown{}, shown{}, cy, dee)
	wantTexts(t, page, "from <bdi>ann<", "from <bdi>bob<", "from <bdi>cy<")

	page, gaps := render(t, searches, MatchOptions{Images: map[string]Album{"ann": album("ann", anns)}})
	wantCards(t, page, shown{anns, "", "mine"}, shown{}, shown{anns, "itself", "mine"}, cy, dee)
	if len(gaps.Missing) > 0 || strings.Contains(page, "is right for") {
		t.Errorf("bob's photo counts as missing (%q), or as judged", gaps.Missing)
	}

	page, _ = render(t, searches, MatchOptions{Images: map[string]Album{"ann": album("ann", anns)}, QueryImages: album("query", asked)})
	wantCards(t, page, shown{grey: asked}, shown{}, shown{anns, "right", "mine"}, cy, dee)

	page, _ = render(t, searches, MatchOptions{Images: map[string]Album{"ann": album("ann", anns), "bob": album("bob", bobs)}})
	wantCards(t, page, shown{tags: "mine"}, shown{grey: bobs}, shown{grey: anns}, cy, dee)
}

func TestAGroupShowsEachCopyOnceAndTheKeptOneFirst(t *testing.T) {
	album := Album{"a": file("a", plain(t, 8, 8, 32)), "b": file("b", plain(t, 8, 8, 64)), "c": file("c", plain(t, 16, 24, 96))}
	searches := Searches{AreGroups: true, Groups: []Group{{Number: 7, Keep: "c", Pairs: []Pair{
		{"a", Match{ID: "b", Score: 0.25}}, {"a", Match{ID: "c", Score: 0.5}}, {"b", Match{ID: "c", Score: 0.75}},
	}}}}
	page, _ := render(t, searches, MatchOptions{Images: map[string]Album{"": album}})
	wantCards(t, page, shown{96, "keep", ""}, shown{grey: 32}, shown{grey: 64})
	wantTexts(t, page, "Group 7", "16 × 24")
	if got := captures(`score</span> (0\.\d+)`, page); !slices.Equal(got, []string{"0.75", "0.5", "0.75"}) {
		t.Errorf("the best scores are %q", got)
	}

	page, _ = render(t, searches, MatchOptions{Top: 1})
	wantCards(t, page, shown{verdict: "keep"})
	wantTexts(t, page, "And 2 more")

	searches.Groups[0].Pairs = searches.Groups[0].Pairs[:1]
	page, _ = render(t, searches, MatchOptions{})
	wantCards(t, page, shown{}, shown{})
	wantTexts(t, page, "The copy to keep is <bdi>c</bdi>")
}

func TestTwoFoldersMayShareAnID(t *testing.T) {
	first, second := Album{"a": file("1/a", plain(t, 8, 8, 32))}, Album{"a": file("2/a", plain(t, 8, 8, 64))}
	searches := Searches{AreGroups: true, Groups: []Group{{Keep: "a", Pairs: []Pair{{"a", Match{ID: "a"}}}}}}
	page, _ := render(t, searches, MatchOptions{QueryImages: first, Images: map[string]Album{"": second}})
	wantCards(t, page, shown{grey: 32}, shown{grey: 64})
	wantTexts(t, page, "its folder is not known")

	searches.Groups[0].KeepFolder = SecondFolder
	page, _ = render(t, searches, MatchOptions{Images: map[string]Album{"": second}})
	wantCards(t, page, shown{64, "keep", ""}, shown{})
}

func TestPointsAreInPixelsOfTheOriginals(t *testing.T) {
	corners := []Point{{QueryX: 0, QueryY: 0, X: 0, Y: 0}, {QueryX: 1919, QueryY: 959, X: 2999, Y: 3999}}
	tall := thumbnail.Thumbnail{JPEG: plain(t, 144, 192, 0), Width: 3000, Height: 4000}
	searches := Searches{Label: noLabel, Rankings: []Ranking{{Query: "wide", Matches: []Match{
		{ID: "tall", Points: corners, Thumbnail: tall},
		{ID: "of unknown size", Points: corners, Thumbnail: thumbnail.Thumbnail{JPEG: tall.JPEG}},
		{ID: "not shown", Points: corners},
	}}}}
	options := MatchOptions{QueryImages: Album{"wide": file("wide", plain(t, 1920, 960, 0))}}
	page, _ := render(t, searches, options)
	// In boxes of 480 × 480 that start at 0 and 500, the pictures take 480 × 240 and 360 × 480.
	if got := captures(`<path d="([^"]*)`, page); !slices.Equal(got, []string{"M0 120L560 0", "M480 360L920 480"}) {
		t.Errorf("got %q", got)
	}

	searches.Rankings[0].Matches[0].Points = slices.Repeat(corners, 100)
	page, _ = render(t, searches, options)
	if got := strings.Count(strings.Join(captures(`<path d="([^"]*)`, page), ""), "L"); got != 40 {
		t.Errorf("%d lines", got)
	}
	wantTexts(t, page, "40 of 200 points")
}
