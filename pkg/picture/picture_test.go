package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

var sceneFiles = []string{
	"plain.jpg", "cmyk.jpg", "exif-rotated.jpg", "gray16.png", "lossy.webp", "palette.png", "png-named.jpg", "progressive.jpg",
	"progressive-restarts.jpg", "no-end-marker.jpg", "twelve-bits-in-sixteen.png", "scene.gif",
	"scene.heic", "tiles.heic", "turned.heic", "ten-bits.heic", "scene.avif", "ten-bits-animated.avif",
}

func file(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decoded(t *testing.T, data []byte, maxSide int) Gray {
	t.Helper()
	pic, err := Decode(data, maxSide)
	if err != nil {
		t.Fatal(err)
	}
	return pic
}

func encoded(t *testing.T, encode func(io.Writer, image.Image) error, img image.Image) []byte {
	t.Helper()
	var buffer bytes.Buffer
	if err := encode(&buffer, img); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func grayPNG(t *testing.T, width int, pix []uint8) []byte {
	return encoded(t, png.Encode, &image.Gray{Pix: pix, Stride: width, Rect: image.Rect(0, 0, width, len(pix)/width)})
}

func pngChunk(kind string, body []byte) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), kind+string(body)...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// pngHeaderEnd is where the first chunk of a PNG file ends.
const pngHeaderEnd = 33

func exifBlock(orientation byte) []byte {
	return []byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00")
}

func TestEncodingsOfOneSceneAgree(t *testing.T) {
	const side = 80 // small enough to average out a palette's dithering
	want := decoded(t, file(t, "plain.jpg"), side)
	for _, name := range sceneFiles {
		got := decoded(t, file(t, name), side)
		if size := [4]int{got.Width, got.Height, got.OriginalWidth, got.OriginalHeight}; size != [4]int{80, 60, 320, 240} {
			t.Fatalf("%s: sizes %v", name, size)
		}
		var total float64
		for i, v := range got.Pix {
			total += math.Abs(float64(v) - float64(want.Pix[i]))
		}
		if mean := total / float64(len(got.Pix)); mean > 3 {
			t.Errorf("%s differs by %.1f grey levels on average", name, mean)
		}
	}
}

func TestEveryKindOfPixelGivesItsLuma(t *testing.T) {
	box, want := image.Rect(0, 0, 4, 1), []uint8{76, 150, 29, 255}
	colours := &image.NRGBA{Pix: []uint8{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255}, Stride: 16, Rect: box}
	as := func(img draw.Image) image.Image {
		draw.Draw(img, box, colours, image.Point{}, draw.Src)
		return img
	}
	for name, data := range map[string][]byte{
		"PNG":         encoded(t, png.Encode, colours),
		"deep PNG":    encoded(t, png.Encode, as(image.NewRGBA64(box))),
		"palette PNG": encoded(t, png.Encode, as(image.NewPaletted(box, palette.WebSafe))),
		"BMP":         encoded(t, bmp.Encode, colours),
		"TIFF":        encoded(t, func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }, colours),
		"PPM":         []byte("P6\n4 1\n255\n\xff\x00\x00\x00\xff\x00\x00\x00\xff\xff\xff\xff"),
		"PPM as text": []byte("P3\n# four colours\n4 1\n255\n255 0 0 0 255 0 0 0 255 255 255 255\n"),
		"PGM":         append([]byte("P5\n4 1\n255\n"), want...),
	} {
		if got, err := Decode(data, 0); err != nil || !slices.Equal(got.Pix, want) {
			t.Errorf("%s: got %v, %v", name, got.Pix, err)
		}
	}
}

func TestPNM(t *testing.T) {
	for data, want := range map[string]string{
		"P5 2 1 255\n\n ":                 "\n ",
		"P5\n2 1\n1000\n\x03\xe8\x00\xc8": "\xff\x33",
		"P2 # two\r\n2 1 5\r\n1  5":       "\x33\xff",
		"P1\n3 1\n10 1":                   "\x00\xff\x00",
		"P4\n2 2\n\x80\x40":               "\x00\xff\xff\x00",
	} {
		if got, err := Decode([]byte(data), 0); err != nil || string(got.Pix) != want {
			t.Errorf("%q: got %v, %v", data, got.Pix, err)
		}
	}
}

func TestTransparentPixelsLieOnGrey(t *testing.T) {
	box := image.Rect(0, 0, 3, 1)
	colours := color.Palette{color.NRGBA{255, 0, 0, 0}, color.NRGBA{0, 0, 0, 128}, color.NRGBA{255, 255, 255, 255}}
	for _, img := range []draw.Image{image.NewNRGBA(box), image.NewNRGBA64(box), image.NewPaletted(box, colours)} {
		for x, c := range colours {
			img.Set(x, 0, c)
		}
		if got := decoded(t, encoded(t, png.Encode, img), 0).Pix; !slices.Equal(got, []uint8{128, 64, 255}) {
			t.Errorf("%T: got %v", img, got)
		}
	}
}

func TestEveryOrientationComesUpright(t *testing.T) {
	stored := grayPNG(t, 3, []uint8("abcdef"))
	for tag, want := range []string{"abc def", "abc def", "cba fed", "fed cba", "def abc", "ad be cf", "da eb fc", "fc eb da", "cf be ad", "abc def"} {
		got := decoded(t, slices.Insert(slices.Clone(stored), pngHeaderEnd, pngChunk("eXIf", exifBlock(byte(tag)))...), 0)
		rows := bytes.Join(slices.Collect(slices.Chunk(got.Pix, got.Width)), []byte(" "))
		if string(rows) != want || got.OriginalWidth != got.Width || got.OriginalHeight != got.Height {
			t.Errorf("orientation %d: got %q in %+v, want %q", tag, rows, got, want)
		}
	}
}

func TestWebPOrientation(t *testing.T) {
	exif := exifBlock(6)
	data := slices.Concat(file(t, "lossy.webp"), binary.LittleEndian.AppendUint32([]byte("EXIF"), uint32(len(exif))), exif)
	binary.LittleEndian.PutUint32(data[4:], uint32(len(data)-8))
	if got := decoded(t, data, 160); [4]int{got.Width, got.Height, got.OriginalWidth, got.OriginalHeight} != [4]int{120, 160, 240, 320} {
		t.Errorf("got %d × %d of %d × %d", got.Width, got.Height, got.OriginalWidth, got.OriginalHeight)
	}
}

func TestShrinkingAveragesAreas(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ width, height, maxSide, wantWidth, wantHeight int }{
		{40, 30, 20, 20, 15}, {41, 29, 17, 17, 12}, {29, 41, 40, 28, 40}, {700, 2, 9, 9, 1}, {33, 35, 1, 1, 1}, {5, 4, 100, 5, 4}, {1, 1, 0, 1, 1},
	} {
		pix := make([]uint8, c.width*c.height)
		for i := range pix {
			pix[i] = uint8(rng.Uint32())
		}
		got := decoded(t, grayPNG(t, c.width, pix), c.maxSide)
		if got.Width != c.wantWidth || got.Height != c.wantHeight || got.OriginalWidth != c.width || got.OriginalHeight != c.height {
			t.Fatalf("%+v: got %+v", c, got)
		}
		for i, v := range got.Pix {
			var want float64
			for j, source := range pix {
				want += float64(source) * overlap(i%got.Width, got.Width, j%c.width, c.width) * overlap(i/got.Width, got.Height, j/c.width, c.height)
			}
			if math.Abs(float64(v)-want) > 1.1 {
				t.Fatalf("%+v: pixel %d is %d, want %.1f", c, i, v, want)
			}
		}
	}
}

// overlap is the share of part i of n that part j of m covers.
func overlap(i, n, j, m int) float64 {
	return float64(max(0, min((i+1)*m, (j+1)*n)-max(i*m, j*n))) / float64(m)
}

func TestBadFilesNameTheCause(t *testing.T) {
	claim := func(width, height uint32) []byte {
		data := grayPNG(t, 1, []uint8{0})
		header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, width), height)
		return slices.Concat(data[:8], pngChunk("IHDR", append(header, data[24:29]...)), data[pngHeaderEnd:])
	}
	largeJPEG := file(t, "progressive.jpg")
	copy(largeJPEG[bytes.Index(largeJPEG, []byte{0xff, 0xc2})+5:], []byte{0x30, 0, 0x30, 0})
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "empty"},
		{[]byte("<html>"), "known format"},
		{file(t, "cut.jpg"), "JPEG data is cut short"},
		{file(t, "palette.png")[:9000], "PNG data is cut short"},
		{file(t, "lossy.webp")[:9000], "WebP data is cut short"},
		{file(t, "scene.gif")[:9000], "GIF data is cut short"},
		{file(t, "scene.heic")[:9000], "HEIC data is cut short"},
		{file(t, "scene.avif")[:2000], "AVIF data is cut short"},
		{patched(file(t, "scene.avif"), "mdat", 0, strings.Repeat("\xff", 30)), "AVIF: its picture is damaged"},
		{patched(file(t, "scene.heic"), "mdat", 0, strings.Repeat("\xff", 30)), "HEIC: its picture is damaged"},
		{patched(file(t, "scene.heic"), "ispe", 4, "\x00\x00\xea\x60\x00\x00\xea\x60"), "HEIC header claims 60000 × 60000"},
		{patched(file(t, "scene.avif"), "ispe", 4, "\x00\x00\x3e\x80\x00\x00\x3e\x80"), "too many for a file"},
		{patched(file(t, "scene.gif"), "GIF", 3, "\x60\xea\x60\xea"), "GIF header claims 60000 × 60000"},
		{patched(file(t, "scene.heic"), "hvcC", -4, "vvcC"), "neither HEVC nor AV1"},
		{file(t, "narrow.heic"), "under 49 pixels wide"},
		{file(t, "ten-bits-grey.heic"), "grey HEIC picture of more than 8 bits"},
		{file(t, "claims-60000x60000.png"), "60000 × 60000 pixels, above the limit of 268 megapixels"},
		{claim(16000, 16000), "too many for a file"},
		{claim(1_000_000, 1), "limit of 200000 a side"},
		{largeJPEG, "too many for a file"},
		{[]byte("P6\n2 2\n255\nabc"), "PNM data is cut short"},
		{[]byte("P2 is a word"), "a number is missing"},
		{[]byte("P5\n9000 9000\n255\n"), "too many for a file"},
	} {
		if _, err := Decode(c.data, 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	odd := []string{"tiny.png", "blank.png", "turned.avif", "narrow.heic", "turned-padded.jpg", "no-alpha-mask.bmp", "preview.dng", "jpeg-inside.tif"}
	for _, name := range append(odd, sceneFiles...) {
		f.Add(file(f, name))
	}
	f.Add([]byte("P2 2 1 5 1 5"))
	f.Add([]byte("P2 2 1 65535 1 4095"))
	startHEIC() // or the first input would seem to hang
	startAVIF()
	f.Fuzz(func(t *testing.T, data []byte) {
		pic, err := Decode(data, 100)
		if err != nil && strings.Contains(err.Error(), "\n") || err == nil && (len(pic.Pix) == 0 || len(pic.Pix) != pic.Width*pic.Height) {
			t.Errorf("got %d pixels for %d × %d, and %v", len(pic.Pix), pic.Width, pic.Height, err)
		}
	})
}

func BenchmarkShrink(b *testing.B) {
	row := make([]uint8, 2560)
	for b.Loop() {
		shrink(func(int) []uint8 { return row }, len(row), 1920, 1024, 768)
	}
}
