package picture

import (
	"image"

	"github.com/kovidgoyal/imaging/nrgb"
)

// backdrop is the grey behind transparent pixels.
const backdrop = 128

// rows gives row y of a grey picture. The result holds until the next call.
type rows func(y int) []uint8

// lumaRows converts img a row at a time, so that no grey copy of a large picture is ever held.
func lumaRows(img image.Image, videoRange bool) rows {
	left := img.Bounds().Min.X
	top := img.Bounds().Min.Y
	width := img.Bounds().Dx()
	plane := func(pix []uint8, stride, pixelBytes int) rows {
		return func(y int) []uint8 { return pix[y*stride:][:width*pixelBytes] }
	}
	lumaPlane := func(m *image.YCbCr) rows {
		if videoRange {
			return mapped(plane(m.Y, m.YStride, 1), width, fullRange)
		}
		return plane(m.Y, m.YStride, 1)
	}
	switch m := img.(type) {
	case *image.Gray:
		return plane(m.Pix, m.Stride, 1)
	case *image.YCbCr:
		return lumaPlane(m)
	case *image.NYCbCrA:
		grey := lumaPlane(&m.YCbCr)
		alpha := plane(m.A, m.AStride, 1)
		return converted(grey, width, func(dst, src []uint8, y int) {
			for x, a := range alpha(y) {
				dst[x] = overBackdrop(src[x], a)
			}
		})
	case *image.Paletted:
		return mapped(plane(m.Pix, m.Stride, 1), width, func(i int) uint8 { return lumaOf(m.Palette[min(i, len(m.Palette)-1)].RGBA()) })
	case *nrgb.Image:
		return converted(plane(m.Pix, m.Stride, 3), width, lumaOfRGB)
	case *image.NRGBA:
		return converted(plane(m.Pix, m.Stride, 4), width, func(dst, src []uint8, _ int) {
			for x := range dst {
				dst[x] = overBackdrop(luma(src[4*x:]), src[4*x+3])
			}
		})
	case *image.RGBA:
		return converted(plane(m.Pix, m.Stride, 4), width, func(dst, src []uint8, _ int) {
			for x := range dst {
				dst[x] = luma(src[4*x:]) + overBackdrop(0, src[4*x+3]) // the colours are premultiplied
			}
		})
	}
	colorAt := func(x, y int) (r, g, b, a uint32) { return img.At(x, y).RGBA() }
	if m, ok := img.(image.RGBA64Image); ok {
		colorAt = func(x, y int) (r, g, b, a uint32) { return m.RGBA64At(x, y).RGBA() } // allocates nothing
	}
	dst := make([]uint8, width)
	return func(y int) []uint8 {
		for x := range dst {
			dst[x] = lumaOf(colorAt(left+x, top+y))
		}
		return dst
	}
}

func converted(source rows, width int, convert func(dst, src []uint8, y int)) rows {
	dst := make([]uint8, width)
	return func(y int) []uint8 {
		convert(dst, source(y), y)
		return dst
	}
}

// mapped passes each byte through a table of grey.
func mapped(source rows, width int, grey func(int) uint8) rows {
	var table [256]uint8
	for i := range table {
		table[i] = grey(i)
	}
	return converted(source, width, func(dst, src []uint8, _ int) {
		for x, v := range src {
			dst[x] = table[v]
		}
	})
}

func fullRange(video int) uint8 { return uint8(min(255, max(0, ((video-16)*255+109)/219))) }

func luma(rgb []uint8) uint8 {
	return uint8((299*uint32(rgb[0]) + 587*uint32(rgb[1]) + 114*uint32(rgb[2]) + 500) / 1000)
}

func lumaOfRGB(dst, src []uint8, _ int) {
	for x := range dst {
		dst[x] = luma(src[3*x:])
	}
}

// lumaOf takes a premultiplied colour of 16 bits a channel.
func lumaOf(r, g, b, a uint32) uint8 {
	return luma([]uint8{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8)}) + overBackdrop(0, uint8(a>>8))
}

func overBackdrop(grey, alpha uint8) uint8 {
	return uint8((uint32(grey)*uint32(alpha) + backdrop*uint32(255-alpha) + 127) / 255)
}
