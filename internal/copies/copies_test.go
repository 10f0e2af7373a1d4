package copies

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"gossipdex/datasets/scenes"
	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/picture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compressed(img image.Image, quality int) []byte {
	var file bytes.Buffer
	must(0, jpeg.Encode(&file, img, &jpeg.Options{Quality: quality}))
	return file.Bytes()
}

func grey(img image.Image) *image.Gray {
	g := image.NewGray(image.Rectangle{Max: img.Bounds().Size()})
	draw.Draw(g, g.Rect, img, img.Bounds().Min, draw.Src)
	return g
}

func drawn(count int) []*image.Gray {
	return batch.Map(batch.Range(count), func(i int) *image.Gray {
		rng := random.New(1, "scene", i)
		return grey(scenes.New(rng).View(256, rng))
	})
}

func sketchesOf(images []*image.Gray) []Sketch {
	sketchers := batch.Map(batch.Range(parallel.Workers()), func(int) *Sketcher { return must(NewSketcher()) })
	sketches := make([]Sketch, len(images))
	parallel.For(len(images), func(worker, i int) {
		sketches[i] = sketchers[worker].Sketch(must(picture.Decode(compressed(images[i], 85), Side)))
	})
	return sketches
}

func findAll(sketches []Sketch) []Match {
	return Find(sketches, func(int, int) bool { return true }, func(int) {})
}

// warped applies the matrix a b; c d about the middle, onto a black picture of the given size.
func warped(g *image.Gray, width, height int, a, b, c, d float64) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, width, height))
	x, y := float64(g.Rect.Dx())/2, float64(g.Rect.Dy())/2
	matrix := f64.Aff3{a, b, float64(width)/2 - a*x - b*y, c, d, float64(height)/2 - c*x - d*y}
	draw.BiLinear.Transform(out, matrix, g, g.Rect, draw.Src, nil)
	return out
}

// stamped writes a line of text over part of a picture, which is given in hundredths.
func stamped(g *image.Gray, part image.Rectangle, text string, ink, paper color.Color) *image.Gray {
	label := image.NewRGBA(image.Rect(0, 0, 7*len(text)+2, 14))
	draw.Draw(label, label.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	(&font.Drawer{Dst: label, Src: image.NewUniform(ink), Face: basicfont.Face7x13, Dot: fixed.P(1, 11)}).DrawString(text)
	out, w, h := grey(g), g.Rect.Dx(), g.Rect.Dy()
	draw.NearestNeighbor.Scale(out, image.Rect(part.Min.X*w/100, part.Min.Y*h/100, part.Max.X*w/100, part.Max.Y*h/100), label, label.Rect, draw.Over, nil)
	return out
}

type change struct {
	name  string
	apply func(g *image.Gray, w, h int, rng *rand.Rand) *image.Gray
}

var changes = []change{
	{"middle", func(g *image.Gray, w, h int, _ *rand.Rand) *image.Gray { return warped(g, w/2, h/2, 1, 0, 0, 1) }},
	{"corner", func(g *image.Gray, w, h int, rng *rand.Rand) *image.Gray {
		return grey(g.SubImage(image.Rect(0, 0, w/2, h/2).Add(image.Pt(rng.IntN(2)*w/2, rng.IntN(2)*h/2))))
	}},
	{"quarter turn", func(g *image.Gray, w, h int, _ *rand.Rand) *image.Gray { return warped(g, h, w, 0, -1, 1, 0) }},
	{"any turn", func(g *image.Gray, w, h int, rng *rand.Rand) *image.Gray {
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		return warped(g, w, h, cos, -sin, sin, cos)
	}},
	{"mirror", func(g *image.Gray, w, h int, _ *rand.Rand) *image.Gray { return warped(g, w, h, -1, 0, 0, 1) }},
	{"quality 10", func(g *image.Gray, _, _ int, _ *rand.Rand) *image.Gray {
		return grey(must(jpeg.Decode(bytes.NewReader(compressed(g, 10)))))
	}},
	{"64 pixels", func(g *image.Gray, w, h int, _ *rand.Rand) *image.Gray {
		zoom := 64 / float64(max(w, h))
		return warped(g, int(zoom*float64(w)), int(zoom*float64(h)), zoom, 0, 0, zoom)
	}},
	{"square", func(g *image.Gray, w, h int, _ *rand.Rand) *image.Gray {
		return warped(g, 224, 224, 224/float64(w), 0, 0, 224/float64(h))
	}},
	{"darker", func(g *image.Gray, _, _ int, _ *rand.Rand) *image.Gray {
		return stamped(g, image.Rect(0, 0, 100, 100), "", color.Black, color.NRGBA{A: 70})
	}},
	{"logo", func(g *image.Gray, _, _ int, _ *rand.Rand) *image.Gray {
		return stamped(g, image.Rect(65, 82, 98, 97), "PhotoCo", color.Black, color.White)
	}},
	{"banner", func(g *image.Gray, _, _ int, _ *rand.Rand) *image.Gray {
		return stamped(g, image.Rect(0, 80, 100, 100), "BREAKING NEWS 24", color.White, color.Black)
	}},
	{"text", func(g *image.Gray, _, _ int, _ *rand.Rand) *image.Gray {
		return stamped(g, image.Rect(5, 35, 95, 65), "SAMPLE", color.NRGBA{255, 255, 255, 150}, color.Transparent)
	}},
}

// checkCopies puts unrelated pictures together with every change of each, so that many bear the same marks.
func checkCopies(t *testing.T, originals []*image.Gray, mayMiss int) {
	count, images := len(originals), originals
	for _, c := range changes {
		for i, g := range originals {
			images = append(images, c.apply(g, g.Rect.Dx(), g.Rect.Dy(), random.New(1, c.name, i)))
		}
	}
	name := func(i int) string {
		if i < count {
			return fmt.Sprint("picture ", i)
		}
		return fmt.Sprintf("picture %d (%s)", i%count, changes[i/count-1].name)
	}
	found := make([]int, len(changes))
	for _, m := range findAll(sketchesOf(images)) {
		switch {
		case m.A%count != m.B%count || m.Score <= 0 || m.Score > 1:
			t.Errorf("%s is paired with %s, at %g", name(m.A), name(m.B), m.Score)
		case m.A < count:
			found[m.B/count-1]++
		}
	}
	for i, c := range changes {
		if found[i] < count-mayMiss {
			t.Errorf("%s: found %d of %d copies", c.name, found[i], count)
		}
	}
}

func TestCopiesOfDrawnScenes(t *testing.T) { checkCopies(t, drawn(4), 0) }

func TestCopiesOfPhotos(t *testing.T) {
	const count = 40
	paths := must(filepath.Glob("../../../shared/data/holidays/???[05]00.jpg"))
	if len(paths) == 0 || testing.Short() {
		t.Skip("needs the photos in ../shared, and a few seconds")
	}
	checkCopies(t, batch.Map(paths[:min(count, len(paths))], func(path string) *image.Gray {
		return grey(must(jpeg.Decode(bytes.NewReader(must(os.ReadFile(path))))))
	}), min(count, len(paths))/20)
}

func TestNearlyBlankPicturesAreNoCopies(t *testing.T) {
	var images []*image.Gray
	for i, word := range []string{"", "invoice", "receipt", "", "draft", "final"} {
		rng := random.New(1, "grain", i)
		g := image.NewGray(image.Rect(0, 0, 256, 192))
		for p := range g.Pix {
			g.Pix[p] = uint8(200 + rng.IntN(6) + i/3*(p%256)/8)
		}
		g = stamped(g, image.Rect(10, 10*i, 40, 10*i+10), word, color.Black, color.Transparent)
		images = append(images, stamped(g, image.Rect(75, 88, 98, 98), "PhotoCo", color.Black, color.White))
	}
	if matches := findAll(sketchesOf(images)); len(matches) > 0 {
		t.Errorf("found %v", matches)
	}
}

func TestAPictureThatALogoFillsIsNoCrop(t *testing.T) {
	images := drawn(6)
	for i, g := range images {
		logo := image.Rect(60, 75, 100, 100)
		if i == 0 {
			g, logo = warped(g, 114, 64, 1, 0, 0, 1), image.Rect(10, 25, 100, 100)
		}
		images[i] = stamped(g, logo, "PhotoCo", color.Black, color.White)
	}
	if matches := findAll(sketchesOf(images)); len(matches) > 0 {
		t.Errorf("found %v", matches)
	}
}

func TestAnyShapeCanBeSketched(t *testing.T) {
	scene := drawn(1)[0]
	var images []*image.Gray
	for _, size := range []image.Point{{1, 1}, {2, 2}, {256, 1}, {1, 192}, {256, 9}, {9, 9}, {20, 20}} {
		part := grey(scene.SubImage(image.Rectangle{Max: size}))
		images = append(images, part, part)
	}
	for _, m := range findAll(sketchesOf(images)) {
		if m.A/2 != m.B/2 {
			t.Errorf("found %v", m)
		}
	}
}

func TestACrowdOfCopiesIsJoinedByFewMatches(t *testing.T) {
	const count = 12 * maxCandidates
	sketch := sketchesOf([]*image.Gray{warped(drawn(1)[0], 48, 36, 0.2, 0, 0, 0.2)})[0]
	matches := findAll(batch.Map(batch.Range(count), func(int) Sketch { return sketch }))
	joined := map[int]bool{0: true}
	for _, m := range matches {
		joined[m.B] = joined[m.B] || joined[m.A]
	}
	if len(matches) > count*maxCandidates || !joined[count-1] || len(joined) != count {
		t.Errorf("%d matches reach %d of %d pictures", len(matches), len(joined), count)
	}
}

func TestInverseUndoesATransform(t *testing.T) {
	for _, forth := range []transform{{direct: 1 + 2i, shift: 5}, {mirror: -0.5i, shift: 3i}, {2 - 1i, 0.3 + 0.2i, 7 - 4i}} {
		if back := forth.inverse().apply(forth.apply(3 + 8i)); cmplx.Abs(back-(3+8i)) > 1e-9 {
			t.Errorf("%v and its inverse take 3+8i to %v", forth, back)
		}
	}
}
