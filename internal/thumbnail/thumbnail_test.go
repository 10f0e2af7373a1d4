package thumbnail

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func noise(t *testing.T, width, height int) []byte {
	t.Helper()
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range pixels.Pix {
		pixels.Pix[i] = uint8(255 * random.IntN(2))
	}
	var out bytes.Buffer
	if err := jpeg.Encode(&out, pixels, &jpeg.Options{Quality: 90}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// withEXIF says that a JPEG is to be turned a quarter clockwise, and hides a secret there.
func withEXIF(photo []byte) []byte {
	exif := "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00secret"
	return slices.Concat(photo[:2], []byte{0xff, 0xe1, 0, byte(len(exif) + 2)}, []byte(exif), photo[2:])
}

func wantBareJPEG(t *testing.T, data []byte, size image.Point) {
	t.Helper()
	small, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if small.Bounds().Size() != size || len(data) > MaxBytes || bytes.Contains(data, []byte("secret")) {
		t.Errorf("got %v in %d bytes, want %v without the secret", small.Bounds().Size(), len(data), size)
	}
}

func TestAThumbnailIsSmallUprightAndBare(t *testing.T) {
	for _, c := range []struct {
		photo           []byte
		original, small image.Point
	}{
		{withEXIF(noise(t, 800, 200)), image.Pt(200, 800), image.Pt(48, 192)},
		{noise(t, 192, 192), image.Pt(192, 192), image.Pt(192, 192)},
		{noise(t, 5, 3), image.Pt(5, 3), image.Pt(5, 3)},
	} {
		got, err := Make(c.photo)
		if err != nil || image.Pt(int(got.Width), int(got.Height)) != c.original {
			t.Fatalf("got %d × %d, %v; want %v", got.Width, got.Height, err, c.original)
		}
		wantBareJPEG(t, got.JPEG, c.small)
	}
}

func TestOnlyThePixelsOfASmallJPEGArePassedOn(t *testing.T) {
	sound := noise(t, 40, 40)
	got, err := Thumbnail{append(withEXIF(sound), "secret"...), 400, 400}.Sanitised()
	if err != nil || got.Width != 400 || got.Height != 400 {
		t.Fatalf("got %d × %d, %v", got.Width, got.Height, err)
	}
	wantBareJPEG(t, got.JPEG, image.Pt(40, 40))

	var otherFormat bytes.Buffer
	if err := png.Encode(&otherFormat, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"nothing":         nil,
		"text":            []byte("<svg/>"),
		"a PNG":           otherFormat.Bytes(),
		"half a JPEG":     sound[:len(sound)/2],
		"too many pixels": noise(t, 1000, 8),
		"too many bytes":  slices.Concat(sound, make([]byte, MaxBytes)),
	} {
		if got, err := (Thumbnail{JPEG: data}).Sanitised(); err == nil || got.JPEG != nil {
			t.Errorf("%s passed", name)
		}
	}
}

func TestTheColumnsComeBackFromEveryFormat(t *testing.T) {
	want := []Thumbnail{{noise(t, 8, 8), 4000, 3000}, {}}
	column := NewColumn(want)
	rows := table.NewBatch(table.NewStrings(table.ID, []string{"a", "b"}), column, table.NewLists(ListColumn, column, []int{0, 2, 2}))
	same := func(a, b Thumbnail) bool {
		return bytes.Equal(a.JPEG, b.JPEG) && a.Width == b.Width && a.Height == b.Height
	}
	for _, format := range []table.Format{table.Arrow, table.Parquet, table.CSV, table.JSONLines} {
		var file bytes.Buffer
		if err := table.Write(&file, format, table.Of(table.Meta{}, rows)); err != nil {
			t.Fatal(err)
		}
		opened, err := ingest.Read("file", &file, ingest.Options{})
		if err != nil {
			t.Fatal(err)
		}
		read, err := opened.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		var list []Thumbnail
		if err := read.Column(ListColumn).Unmarshal(0, &list); err != nil || !slices.EqualFunc(list, want, same) {
			t.Errorf("%s: the list differs: %v", format, err)
		}
		for row := range want {
			var got Thumbnail
			if err := read.Column(Column).Unmarshal(row, &got); err != nil || !same(got, want[row]) {
				t.Errorf("%s: row %d differs: %v", format, row, err)
			}
		}
		if read.Column(table.ID).Unmarshal(0, new(Thumbnail)) == nil {
			t.Errorf("%s: an id passed for a thumbnail", format)
		}
	}
}
