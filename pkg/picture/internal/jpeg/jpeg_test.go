package jpeg

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	library "image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/kernel/isa"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(name string) []byte { return must(os.ReadFile("testdata/" + name + ".jpg")) }

func decode(data []byte, size image.Point, colour bool) ([]*image.Gray, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return f.Decode(size, colour)
}

var fullSize = image.Pt(math.MaxUint16, math.MaxUint16)

// libraryPlanes decodes a file in full.
func libraryPlanes(data []byte) []*image.Gray {
	img := must(library.Decode(bytes.NewReader(data)))
	m, ok := img.(*image.YCbCr)
	if !ok {
		return []*image.Gray{img.(*image.Gray)}
	}
	last := m.COffset(m.Rect.Dx()-1, m.Rect.Dy()-1)
	chroma := image.Rect(0, 0, last%m.CStride+1, last/m.CStride+1)
	return []*image.Gray{
		{Pix: m.Y, Stride: m.YStride, Rect: m.Rect}, {Pix: m.Cb, Stride: m.CStride, Rect: chroma}, {Pix: m.Cr, Stride: m.CStride, Rect: chroma},
	}
}

// meanUnder gives the mean of the part of a picture that a pixel of a smaller one covers.
func meanUnder(full *image.Gray, size image.Point, x, y int) (mean float64) {
	overlap := func(i, n, j, m int) float64 { return float64(min((i+1)*m, (j+1)*n)-max(i*m, j*n)) / float64(m) }
	width, height := full.Rect.Dx(), full.Rect.Dy()
	for row := y * height / size.Y; row*size.Y < (y+1)*height; row++ {
		for column := x * width / size.X; column*size.X < (x+1)*width; column++ {
			mean += float64(full.GrayAt(column, row).Y) * overlap(x, size.X, column, width) * overlap(y, size.Y, row, height)
		}
	}
	return mean
}

// gaps gives the greatest and the mean distance, in grey levels, from a plain shrink of the full picture.
func gaps(got, full *image.Gray) (worst, mean float64) {
	size := got.Rect.Size()
	for i, v := range got.Pix {
		gap := math.Abs(float64(v) - meanUnder(full, size, i%size.X, i/size.X))
		worst, mean = max(worst, gap), mean+gap/float64(len(got.Pix))
	}
	return worst, mean
}

// wantAsLibrary allows a level for rounding on both sides, as no sample of these pictures is clamped.
func wantAsLibrary(t *testing.T, name string, data []byte, size image.Point) {
	t.Helper()
	f, full := must(Parse(data)), libraryPlanes(data)
	for _, level := range isa.Usable() {
		for i, got := range must(f.decode(size, len(full), kernelsFor(level))) {
			want := image.Rectangle{Max: size}.Intersect(full[i].Rect)
			if worst, _ := gaps(got, full[i]); got.Rect != want || worst > 1.1 {
				t.Errorf("%s at %v on %v: plane %d is %v, and off by up to %.2f", name, size, level, i, got.Rect, worst)
			}
		}
	}
}

func TestEverySizeIsAPlainShrinkOfTheLibrarysPicture(t *testing.T) {
	for _, name := range []string{"grey", "coarse", "1x1", "2x1", "1x2", "2x2", "4x1", "2x2-progressive"} {
		for width := 5; width <= 71; width += 3 {
			wantAsLibrary(t, name, file(name), image.Pt(width, (width*37+35)/71))
		}
	}
}

func noise(rng *rand.Rand, size image.Point, quality int) []byte {
	img := image.NewRGBA(image.Rectangle{Max: size})
	for i := range img.Pix {
		img.Pix[i] = uint8(80 + rng.IntN(96))
	}
	var data bytes.Buffer
	if err := library.Encode(&data, img, &library.Options{Quality: quality}); err != nil {
		panic(err)
	}
	return data.Bytes()
}

func TestRandomShapesAgreeWithTheLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		longest := []int{9, 40, 300}[i%3] // the last fill the window many times
		size := image.Pt(1+rng.IntN(longest), 1+rng.IntN(longest))
		target := image.Pt(size.X-rng.IntN(size.X)*9/10, size.Y-rng.IntN(size.Y)*9/10)
		wantAsLibrary(t, fmt.Sprint(size), noise(rng, size, 50+rng.IntN(51)), target)
	}
}

func TestCodingsOfTheSameCoefficientsGiveTheSameBytes(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*-*.jpg")) {
		plain, _, _ := strings.Cut(filepath.Base(path), "-")
		for _, size := range []image.Point{fullSize, {30, 16}, {4, 2}} {
			want := must(decode(file(plain), size, true))
			data := must(os.ReadFile(path))
			if !reflect.DeepEqual(must(decode(data, size, true)), want) || !reflect.DeepEqual(must(decode(data, size, false)), want[:1]) {
				t.Errorf("%s at %v differs from %s", path, size, plain)
			}
		}
	}
}

func TestHarmlessOdditiesChangeNothing(t *testing.T) {
	plain := file("2x2")
	body, end := plain[:len(plain)-2], plain[len(plain)-2:]
	want := must(decode(plain, fullSize, true))
	for name, data := range map[string][]byte{
		"no Huffman tables":        bytes.ReplaceAll(plain, []byte("\xff\xc4"), []byte("\xff\xfe")),
		"a second picture":         slices.Concat(plain, file("grey")),
		"padding for the end":      slices.Concat(body, make([]byte, 100)),
		"spare bytes, and a table": slices.Concat(body, []byte("abc\xff\xdd\x00\x04\x00\x00"), end),
		"fill before markers":      bytes.ReplaceAll(plain, []byte("\xff\xc4"), []byte("\xff\xff\xff\xc4")),
	} {
		if got, err := decode(data, fullSize, true); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the picture differs, with the error %v", name, err)
		}
	}
}

func TestTheLibraryIsSparedRestartsThatItMiscounts(t *testing.T) {
	if _, err := must(Parse(file("2x2-progressive-restarts"))).ForLibrary(); !errors.As(err, new(Unsupported)) {
		t.Errorf("got %v", err)
	}
	if _, err := must(Parse(file("2x1-restarts"))).ForLibrary(); err != nil {
		t.Error(err)
	}
}

func TestTheLibraryIsSparedColourFinerThanLuma(t *testing.T) {
	f := must(Parse(file("fine_colour")))
	if _, err := f.ForLibrary(); f.HasLuma() || !errors.As(err, new(Unsupported)) {
		t.Errorf("got %v", err)
	}
}

func TestUnwantedColourTakesOneRowOfUnits(t *testing.T) {
	f := must(Parse(file("2x2-progressive")))
	var chroma plane
	chroma.allocate(&f.frame, f.components[1].sampling)
	if rows := len(chroma.coefficients) / chroma.stride; rows != side {
		t.Errorf("it holds %d rows of coefficients", rows)
	}
}

// Without the end marker, the scans of colour are decoded though they are not wanted.
func TestGreyNeedsNoEndMarker(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*-*.jpg")) {
		data := must(os.ReadFile(path))
		got, err := decode(data[:len(data)-2], fullSize, false)
		if !reflect.DeepEqual(got, must(decode(data, fullSize, false))) {
			t.Errorf("%s: the picture differs, with the error %v", path, err)
		}
	}
}

func TestATinySizeAveragesTheBlocksMeans(t *testing.T) {
	data := noise(rand.New(rand.NewPCG(3, 4)), image.Pt(400, 320), 90)
	blocks := must(decode(data, image.Pt(50, 40), false))[0]
	if worst, _ := gaps(must(decode(data, image.Pt(23, 19), false))[0], blocks); worst > 1 {
		t.Errorf("off by up to %.2f", worst)
	}
}

// Real photos have samples that a full decoding clamps before they are averaged.
func TestPhotosAgreeWithTheLibrary(t *testing.T) {
	paths := must(filepath.Glob("../../../../../shared/data/camera/*.jpg"))
	if len(paths) == 0 {
		t.Skip("needs the camera's photos")
	}
	for _, path := range paths {
		data := must(os.ReadFile(path))
		worst, mean := gaps(must(decode(data, image.Pt(1024, 768), false))[0], libraryPlanes(data)[0])
		t.Logf("%s: off by up to %.2f, and by %.3f on average", path, worst, mean)
		if worst > 4 || mean > 0.3 {
			t.Fail()
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for _, name := range []string{"2x1-restarts", "2x2-progressive", "2x2-apart", "1x2-bands"} {
		data := file(name)
		for length := 2; length < len(data)-2; length++ {
			if _, err := decode(data[:length], image.Pt(4, 2), false); !errors.Is(err, errCutShort) {
				t.Fatalf("%s cut at %d of %d: got %v", name, length, len(data), err)
			}
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	replaced := func(name, old, with string) []byte { return bytes.Replace(file(name), []byte(old), []byte(with), 1) }
	progressive := file("grey-progressive")
	lastScan := bytes.LastIndex(progressive, []byte("\xff\xda"))
	for want, data := range map[string][]byte{
		"arithmetic-coded":      file("arithmetic"),
		"12-bit":                replaced("grey", "\xff\xc0\x00\x0b\x08", "\xff\xc1\x00\x0b\x0c"),
		"lossless":              replaced("grey", "\xff\xc0", "\xff\xc3"),
		"table that is missing": replaced("grey", "\xff\xdb", "\xff\xfe"),
		"Huffman table":         replaced("grey", "\xff\xc4\x00\x1f\x00\x00\x01\x05", "\xff\xc4\x00\x1f\x00\x03\x01\x02"),
		"picture is damaged":    replaced("2x1-restarts", "\xff\xd3", "\xff\xd4"),
		"no pixels":             []byte("\xff\xd8\xff\xd9"),
		"more than 100 scans":   slices.Concat(progressive[:lastScan], bytes.Repeat([]byte("\xff\xda\x00\x08\x01\x01\x00\x01\x01\x21"), mostScans)),
	} {
		if _, err := decode(data, fullSize, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRGBIsNotTakenForLuma(t *testing.T) {
	if must(Parse(file("rgb"))).HasLuma() || !must(Parse(file("1x1"))).HasLuma() {
		t.Fail()
	}
}

func FuzzDecode(f *testing.F) {
	for i, path := range must(filepath.Glob("testdata/*.jpg")) {
		f.Add(must(os.ReadFile(path)), uint8(7*i), uint8(3*i))
	}
	f.Fuzz(func(t *testing.T, data []byte, width, height uint8) {
		parsed, err := Parse(data)
		if err != nil || int64(parsed.Size.X)*int64(parsed.Size.Y) > 512*int64(len(data)) { // the caller's limit
			return
		}
		size := image.Pt(1+int(width), 1+int(height))
		twin := *kernelsFor(isa.Best()) // with the same transforms, as others round differently
		twin.decodeSequential = decodeSequentialGo
		want, wantErr := parsed.decode(size, len(parsed.components), &twin)
		got, err := parsed.Decode(size, true)
		if !errors.Is(err, wantErr) || !reflect.DeepEqual(got, want) {
			t.Errorf("the planes or errors differ: got %v, and in plain Go %v", err, wantErr)
		}
		_, _ = parsed.Decode(size, false) // which skips scans
	})
}

// BenchmarkDecode takes the files that the pattern in PHOTOS names.
func BenchmarkDecode(b *testing.B) {
	for _, path := range must(filepath.Glob(os.Getenv("PHOTOS"))) {
		data := must(os.ReadFile(path))
		size := must(Size(data))
		for _, longer := range []int{512, 1024} {
			b.Run(fmt.Sprint(filepath.Base(path), "/", longer), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					must(decode(data, size.Mul(longer).Div(max(size.X, size.Y)), false))
				}
			})
		}
	}
}
