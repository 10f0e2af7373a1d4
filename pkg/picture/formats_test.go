package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/image/tiff"
)

func wantSame(t *testing.T, name string, data []byte, want Gray) {
	t.Helper()
	if got, err := Decode(data, 0); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s gives another picture, or %v", name, err)
	}
}

func TestOddFilesEqualTheirPlainTwins(t *testing.T) {
	for odd, plain := range map[string]string{"no-end-marker.jpg": "plain.jpg", "turned-padded.jpg": "turned.jpg", "no-alpha-mask.bmp": "reference.png"} {
		wantSame(t, odd, file(t, odd), decoded(t, file(t, plain), 0))
	}
}

func TestAJPEGNeedsItsScansButNotItsEnd(t *testing.T) {
	for _, name := range []string{"plain.jpg", "progressive.jpg", "progressive-restarts.jpg", "cmyk.jpg"} {
		whole := file(t, name)
		want := decoded(t, whole, 0)
		scans := whole[:len(whole)-2]
		for _, trailer := range []string{"", "\xff", strings.Repeat("\x00", 30000), string(file(t, "turned.jpg"))} {
			wantSame(t, name, slices.Concat(whole, []byte(trailer)), want)
			wantSame(t, name+" without its end", slices.Concat(scans, []byte(trailer)), want)
		}
		wantSame(t, name, slices.Concat(whole, []byte("SEFT\xff\xe1\xff\xff")), want)
		if _, err := Decode(slices.Concat(scans[:len(scans)-8], bytes.Repeat([]byte("hello world "), 999)), 0); err == nil {
			t.Errorf("%s: text passed for its last bytes", name)
		}
		lastScan := bytes.LastIndex(whole, []byte("\xff\xda"))
		for _, length := range []int{lastScan, len(scans) / 2, len(scans) - 8, len(scans) - 1} {
			if _, err := Decode(scans[:length], 0); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("%s cut at %d: got %v", name, length, err)
			}
		}
		if _, err := Decode(slices.Concat(scans[:len(scans)-500], make([]byte, 30000)), 0); err == nil {
			t.Errorf("%s: zeros passed for its last bytes", name)
		}
	}
}

func TestSixteenBitFilesAreScaledByTheBitsTheyUse(t *testing.T) {
	box := image.Rect(0, 0, 3, 1)
	for samples, want := range map[[3]uint16][]uint8{
		{0, 51, 255}:             {0, 51, 255},
		{0, 205, 1023}:           {0, 51, 255},
		{0, 819, 4095}:           {0, 51, 255},
		{0, 819, 1638}:           {0, 51, 102},
		{0, 3277, 16383}:         {0, 51, 255},
		{0, 0x0120, 0x4020}:      {0, 1, 64},
		{0x0101, 0x0202, 0x0f0f}: {1, 2, 15},
	} {
		grey, colour := image.NewGray16(box), image.NewNRGBA64(box)
		for x, v := range samples {
			grey.Set(x, 0, color.Gray16{Y: v})
			colour.Set(x, 0, color.Gray16{Y: v})
		}
		asTIFF := func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }
		for name, data := range map[string][]byte{
			"grey PNG": encoded(t, png.Encode, grey), "colour PNG": encoded(t, png.Encode, colour),
			"grey TIFF": encoded(t, asTIFF, grey), "colour TIFF": encoded(t, asTIFF, colour),
			"PGM": append([]byte("P5 3 1 65535\n"), grey.Pix...),
		} {
			if got := decoded(t, data, 0).Pix; !slices.Equal(got, want) {
				t.Errorf("%v as %s: got %v, want %v", samples, name, got, want)
			}
		}
	}
}

func TestAHotPixelDoesNotSetTheDepth(t *testing.T) {
	grey := image.NewGray16(image.Rect(0, 0, 50, 50))
	grey.Set(0, 0, color.Gray16{Y: 0xffff})
	grey.Set(1, 0, color.Gray16{Y: 1638})
	for _, data := range [][]byte{encoded(t, png.Encode, grey), append([]byte("P5 50 50 65535\n"), grey.Pix...)} {
		if got := decoded(t, data, 0).Pix[:2]; !slices.Equal(got, []uint8{255, 102}) {
			t.Errorf("got %v", got)
		}
	}
}

func TestATIFFOfFloatsIsNotCalledDamaged(t *testing.T) {
	const sampleFormat = "\x53\x01\x03\x00\x01\x00\x00\x00\x03\x00\x00\x00"
	_, err := Decode([]byte("II*\x00\x08\x00\x00\x00\x01\x00"+sampleFormat+"\x00\x00\x00\x00"), 0)
	if err == nil || !strings.Contains(err.Error(), "floating-point") {
		t.Errorf("got %v", err)
	}
}

func TestAGIFGivesItsFirstFrameOnItsCanvas(t *testing.T) {
	frame := func(index uint8) *image.Paletted {
		return &image.Paletted{Pix: []uint8{index}, Stride: 1, Rect: image.Rect(1, 0, 2, 1), Palette: color.Palette{color.White, color.Black}}
	}
	var data bytes.Buffer
	animation := gif.GIF{Image: []*image.Paletted{frame(0), frame(1)}, Delay: []int{1, 1}, Config: image.Config{Width: 3, Height: 1}}
	if err := gif.EncodeAll(&data, &animation); err != nil {
		t.Fatal(err)
	}
	if got := decoded(t, data.Bytes(), 0).Pix; !slices.Equal(got, []uint8{backdrop, 255, backdrop}) {
		t.Errorf("got %v", got)
	}
}

// patched gives a copy with other bytes at some distance after the first mention of a box.
func patched(data []byte, kind string, distance int, with string) []byte {
	data = bytes.Clone(data)
	copy(data[bytes.Index(data, []byte(kind))+len(kind)+distance:], with)
	return data
}

func TestAVIFIsTurnedAndThenMirrored(t *testing.T) {
	turned := func(quarters, axis byte) []byte {
		return patched(patched(file(t, "turned.avif"), "irot", 0, string(quarters)), "imir", 0, string(axis))
	}
	img, err := decodeHEIF(turned(0, 0))
	if err != nil {
		t.Fatal(err)
	}
	asStored := stored{Image: img}.grey(0)
	for quarters, tags := range [][2]string{{"4", "2"}, {"5", "7"}, {"2", "4"}, {"7", "5"}} {
		for axis, tag := range tags {
			wantSame(t, fmt.Sprint(quarters, axis), turned(byte(quarters), byte(axis)), upright(asStored, orientations[tag]))
		}
	}
}

func TestHEIFContainersVary(t *testing.T) {
	for _, name := range []string{"scene.heic", "scene.avif"} {
		data := file(t, name)
		want := decoded(t, data, 0)
		if corner := want.Pix[:24]; slices.Min(corner) < 110 || slices.Max(corner) > 145 {
			t.Errorf("%s: the grey corner has %v", name, corner)
		}
		wantSame(t, name+" of a general brand", branded(data, "mif1"), want)
		wantSame(t, name+" with a trailer", append(bytes.Clone(data), "a motion photo's video"...), want)

		// Some phones write the metadata last.
		meta := bytes.Index(data, []byte("meta")) - 4
		moved := data[meta:][:binary.BigEndian.Uint32(data[meta:])]
		gap := append([]byte("\x00\x01\x00\x00free"), make([]byte, 1<<16-8)...)
		wantSame(t, name+" with its metadata last", slices.Concat(patched(data, "meta", -4, "free"), gap, moved), want)
	}
}

func TestWebAssemblyDecodersMayOverlap(t *testing.T) {
	names := []string{"tiles.heic", "scene.avif", "tiles.heic", "scene.avif"}
	got := make([]Gray, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		data := file(t, name)
		group.Go(func() { got[i], _ = Decode(data, 0) })
	}
	group.Wait()
	for i, name := range names {
		wantSame(t, name, file(t, name), got[i])
	}
}

func TestThumbnailsAreUprightAndInColour(t *testing.T) {
	colours := &image.NRGBA{Pix: []uint8{255, 0, 0, 255, 0, 0, 255, 255, 0, 255, 0, 0}, Stride: 12, Rect: image.Rect(0, 0, 3, 1)}
	small, err := Thumbnail(slices.Insert(encoded(t, png.Encode, colours), pngHeaderEnd, pngChunk("eXIf", exifBlock(8))...), 10)
	if err != nil {
		t.Fatal(err)
	}
	got := []color.YCbCr{small.YCbCrAt(0, 0), small.YCbCrAt(0, 1), small.YCbCrAt(0, 2)}
	greyBlueRed := []color.YCbCr{{128, 128, 128}, {29, 255, 107}, {76, 85, 255}}
	if !slices.Equal(got, greyBlueRed) {
		t.Errorf("got %v", got)
	}
}
