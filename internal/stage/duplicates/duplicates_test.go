package duplicates

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

	"gossipdex/datasets/scenes"
	"gossipdex/internal/random"
	"gossipdex/pkg/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encoded(img image.Image) []byte {
	var file bytes.Buffer
	must(0, png.Encode(&file, img))
	return file.Bytes()
}

// photo is the left part of a drawn scene, which is 200 pixels wide.
func photo(scene, width int) []byte {
	rng := random.New(1, "scene", scene)
	return encoded(scenes.New(rng).View(200, rng).SubImage(image.Rect(0, 0, width, 150)))
}

func blank(c color.Color) []byte {
	img := image.NewRGBA(image.Rect(0, 0, 8, 8))
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return encoded(img)
}

// padded has the same picture in a larger file.
func padded(file []byte) []byte { return append(bytes.Clone(file), "padding"...) }

func folderOf(t *testing.T, contents map[string][]byte) string {
	folder := t.TempDir()
	for name, data := range contents {
		path := filepath.Join(folder, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, data, 0o644))
	}
	return folder
}

type warnings []string

func (*warnings) Notef(string, ...any) {}

func (w *warnings) Warnf(format string, args ...any) { *w = append(*w, fmt.Sprintf(format, args...)) }

func find(o Options, paths ...string) (Results, warnings) {
	var w warnings
	return must(Read(must(Folders(paths)), &w, func(int) {})).Pairs(o, func(int) {}), w
}

// rows gives the lines of the table as CSV, without some columns.
func rows(r Results, without ...string) []string {
	var out strings.Builder
	must(0, table.Write(&out, table.CSV, table.Of(table.Meta{}, must(r.Pairs().ReadAll()).Without(without...))))
	return strings.Fields(out.String())[1:]
}

func expect(t *testing.T, got []string, want string) {
	t.Helper()
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

func TestGroupsKeepTheMostPixelsAndThenBytes(t *testing.T) {
	folder := folderOf(t, map[string][]byte{
		"a": photo(1, 150), "b": photo(1, 200), "c": photo(1, 200),
		"d": photo(2, 200), "e": padded(photo(2, 200)), "f": photo(3, 200),
	})
	all, _ := find(Options{}, folder)
	expect(t, rows(all, "score"), "a,b,1,1,b a,c,2,1,b b,c,1,1,b d,e,1,2,e")
	top, _ := find(Options{Top: 1}, folder)
	expect(t, rows(top, "score"), "a,b,1,1,b b,c,1,1,b d,e,1,2,e")
	identical, _ := find(Options{MinScore: 0.99}, folder)
	expect(t, rows(identical), "b,c,1,1.0,1,b d,e,1,0.995,2,e")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		again, _ := find(Options{}, folder)
		expect(t, rows(again), strings.Join(rows(all), " "))
	}
}

func TestBlankPicturesArePairedOnlyAsIdenticalFiles(t *testing.T) {
	red, greyOfRed := blank(color.RGBA{R: 255, A: 255}), blank(color.Gray{76})
	r, _ := find(Options{}, folderOf(t, map[string][]byte{"a": red, "b": greyOfRed, "c": red, "#recycle/a": red}))
	expect(t, rows(r), "a,c,1,1.0,1,a")
}

func TestEachUnreadableFileIsSkippedWithAWarning(t *testing.T) {
	cut := photo(1, 200)[:100]
	r, warned := find(Options{}, folderOf(t, map[string][]byte{"a.png": cut, "b.png": cut, "c.png": nil, "d.png": blank(color.White)}))
	expect(t, rows(r), "")
	if len(warned) != 4 || !strings.Contains(warned[1], "b.png") || warned[3] != "skipped 3 of 4 images" {
		t.Errorf("warned %q", warned)
	}
}

func TestManyCopiesGiveAboutARowEach(t *testing.T) {
	const count = 300
	original := photo(1, 100)
	contents := map[string][]byte{"crop": photo(1, 80)}
	for i := range count {
		contents[fmt.Sprint("copy", i)] = original
		contents[fmt.Sprint("padded", i)] = padded(original)
	}
	folder := folderOf(t, contents)
	all, _ := find(Options{}, folder)
	if len(all.pairs) > 3*len(contents) || len(all.groups) != len(contents) || all.pairs[0].query.id != "copy0" {
		t.Errorf("%d pairs join %d files", len(all.pairs), len(all.groups))
	}
	if identical, _ := find(Options{MinScore: 1}, folder); len(identical.pairs) != 2*(count-1) {
		t.Errorf("%d pairs of identical files", len(identical.pairs))
	}
}

func TestTwoFoldersGiveOnlyPairsAcross(t *testing.T) {
	first := folderOf(t, map[string][]byte{"x": photo(1, 150), "y": photo(2, 200), "z1": photo(3, 200), "z2": photo(3, 150)})
	second := folderOf(t, map[string][]byte{"x": photo(1, 200), "a": photo(2, 200), "b": photo(2, 150)})
	r, _ := find(Options{}, first, second)
	expect(t, rows(r, "score"), fmt.Sprintf("x,x,1,1,x,%s y,a,1,2,y,%s y,b,2,2,y,%[2]s", second, first))
}

func TestAFileIsNotACopyOfItself(t *testing.T) {
	outer := folderOf(t, map[string][]byte{"in": photo(1, 100), "inner/a": photo(1, 100), "inner/b": photo(2, 100)})
	r, _ := find(Options{}, outer, filepath.Join(outer, "inner"))
	expect(t, rows(r), "in,a,1,1.0,1,in,"+outer)
	if _, err := Folders([]string{outer, outer + "/."}); err == nil {
		t.Error("one folder was taken for two")
	}
}

func link(t *testing.T, target, folder, name string) {
	if err := os.Symlink(target, filepath.Join(folder, name)); err != nil {
		t.Skip(err)
	}
}

func TestLinkedFoldersGiveEachFileOnce(t *testing.T) {
	white, black := blank(color.White), blank(color.Black)
	disk := folderOf(t, map[string][]byte{"real/deep/x": white, "y": white})
	link(t, "real/deep", disk, "album")
	r, _ := find(Options{}, disk)
	expect(t, rows(r), "real/deep/x,y,1,1.0,1,real/deep/x")

	other := folderOf(t, map[string][]byte{"z": black})
	link(t, filepath.Join(disk, "real"), other, "card")
	r, _ = find(Options{}, other, disk)
	expect(t, rows(r), "")

	// Both links lead outside. A link to the file itself is listed, but not kept in its place.
	link(t, filepath.Join(disk, "real"), other, "again")
	link(t, "card/deep/x", other, "a")
	r, _ = find(Options{}, other)
	expect(t, rows(r), "a,again/deep/x,1,1.0,1,again/deep/x")

	t.Chdir(filepath.Join(disk, "album"))
	r, _ = find(Options{}, "../deep", filepath.Join(other, "card"))
	expect(t, rows(r), "")
}

func TestColourTellsPicturesApartAndIsKept(t *testing.T) {
	colour := image.NewRGBA(image.Rect(0, 0, 200, 150))
	grey := image.NewGray(colour.Rect)
	draw.Draw(grey, grey.Rect, must(png.Decode(bytes.NewReader(photo(1, 200)))), image.Point{}, draw.Src)
	for i, y := range grey.Pix {
		y = 40 + y/2
		grey.Pix[i] = y
		colour.SetRGBA(i%200, i/200, color.RGBA{y + 8, y, y - 21, 255}) // of the same luma
	}
	larger := append(encoded(grey), make([]byte, 1<<17)...)
	r, _ := find(Options{}, folderOf(t, map[string][]byte{"a": larger, "b": encoded(colour)}))
	expect(t, rows(r), "a,b,1,0.98,1,b")
}

func TestOnlyTheSamePixelsAreTheSamePicture(t *testing.T) {
	rng := random.New(1, "scene", 1)
	scene := scenes.New(rng).View(200, rng)
	page := image.NewGray(image.Rect(0, 0, 1024, 768))
	for i := range page.Pix {
		page.Pix[i] = color.GrayModel.Convert(scene.At(i%1024/8, i/1024/8)).(color.Gray).Y
	}
	// A stroke moves by a pixel, which shrinking hides.
	with := func(stroke int) *image.Gray {
		marked := &image.Gray{Pix: bytes.Clone(page.Pix), Stride: page.Stride, Rect: page.Rect}
		draw.Draw(marked, image.Rect(400, 400, 408, 408), image.White, image.Point{}, draw.Src)
		draw.Draw(marked, image.Rect(stroke, 400, stroke+1, 408), image.Black, image.Point{}, draw.Src)
		return marked
	}
	var bitmap bytes.Buffer
	must(0, bmp.Encode(&bitmap, with(402)))
	folder := folderOf(t, map[string][]byte{
		"a": encoded(with(401)), "b": encoded(with(402)), "c": bitmap.Bytes(), "d": padded(encoded(with(401))),
	})
	identical, _ := find(Options{MinScore: 0.99}, folder)
	expect(t, rows(identical), "a,d,1,0.995,1,d b,c,1,0.995,2,c")
	all, _ := find(Options{}, folder)
	expect(t, rows(all, "rank", "group", "keep"), "a,d,0.995 a,b,0.98 a,c,0.98 b,c,0.995 b,d,0.98 c,d,0.98")
}

func TestAnimationsAreIdenticalOnlyAsFiles(t *testing.T) {
	animation := func(scenes ...int) []byte {
		all := gif.GIF{Delay: make([]int, len(scenes))}
		for _, scene := range scenes {
			frame := image.NewPaletted(image.Rect(0, 0, 60, 60), palette.WebSafe)
			draw.Draw(frame, frame.Rect, must(png.Decode(bytes.NewReader(photo(scene, 60)))), image.Point{}, draw.Src)
			all.Image = append(all.Image, frame)
		}
		var file bytes.Buffer
		must(0, gif.EncodeAll(&file, &all))
		return file.Bytes()
	}
	r, _ := find(Options{MinScore: 0.99}, folderOf(t, map[string][]byte{"a": animation(1, 2), "b": animation(1, 3), "c": animation(1, 2)}))
	expect(t, rows(r), "a,c,1,1.0,1,a")
}
