package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"testing"
)

func TestPalettesOverlapByTheirCommonColours(t *testing.T) {
	halves := func(left, right color.RGBA) Palette {
		img := image.NewRGBA(image.Rect(0, 0, 2, 1))
		img.Set(0, 0, left)
		img.Set(1, 0, right)
		var file bytes.Buffer
		if err := png.Encode(&file, img); err != nil {
			t.Fatal(err)
		}
		_, palette, err := DecodeWithPalette(file.Bytes(), 0)
		if err != nil {
			t.Fatal(err)
		}
		return palette
	}
	red, lighterRed := color.RGBA{150, 20, 20, 255}, color.RGBA{210, 80, 80, 255}
	green, blue := color.RGBA{0, 255, 0, 255}, color.RGBA{0, 0, 255, 255}
	for want, other := range map[float64]Palette{1: halves(green, lighterRed), 0.5: halves(red, blue), 0: halves(blue, blue)} {
		got := 0.0
		for i, bin := range halves(red, green) {
			got += float64(bin) * float64(other[i]) / (255 * 255)
		}
		if math.Abs(got-want) > 0.01 {
			t.Errorf("the overlap is %g, want %g", got, want)
		}
	}
}
