package scenes

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"

	"golang.org/x/image/vector"
)

// camera is a perspective view of a scene.
type camera struct {
	shift, tilt  point
	angle, scale float64
	middle       point
}

func (c camera) project(p point) point {
	p = point{p.x - c.shift.x, p.y - c.shift.y}.turned(c.angle)
	scale := c.scale / (1 + c.tilt.x*p.x + c.tilt.y*p.y)
	return point{c.middle.x + scale*p.x, c.middle.y + scale*p.y}
}

// View photographs the scene from a random place, in random light, at 4:3.
func (s Scene) View(width int, rng *rand.Rand) *image.RGBA {
	photo := image.NewRGBA(image.Rect(0, 0, width, width*3/4))
	c := camera{
		shift: point{0.3 * uniform(rng), 0.3 * uniform(rng)}, tilt: point{0.1 * uniform(rng), 0.1 * uniform(rng)},
		angle: 0.6 * uniform(rng), scale: float64(width) / 2 * (1.15 + 0.25*uniform(rng)),
		middle: point{float64(photo.Rect.Dx()) / 2, float64(photo.Rect.Dy()) / 2},
	}
	light := 0.95 + 0.25*uniform(rng)
	draw.Draw(photo, photo.Rect, image.NewUniform(shade(color.RGBA{225, 220, 205, 255}, light)), image.Point{}, draw.Src)
	var pen vector.Rasterizer
	for _, shape := range s.shapes {
		fill(&pen, photo, c, shape.outline, shade(shape.colour, light))
	}
	return photo
}

// fill rasterises only the polygon's bounding box.
func fill(pen *vector.Rasterizer, photo *image.RGBA, c camera, outline []point, colour color.RGBA) {
	corners := make([]point, len(outline))
	var box image.Rectangle
	for i, p := range outline {
		corners[i] = c.project(p)
		x, y := int(math.Floor(corners[i].x)), int(math.Floor(corners[i].y))
		box = box.Union(image.Rect(x, y, x+1, y+1))
	}
	box = box.Intersect(photo.Rect)
	if box.Empty() {
		return
	}
	pen.Reset(box.Dx(), box.Dy())
	for i, p := range corners {
		x, y := float32(p.x)-float32(box.Min.X), float32(p.y)-float32(box.Min.Y)
		if i == 0 {
			pen.MoveTo(x, y)
		} else {
			pen.LineTo(x, y)
		}
	}
	pen.ClosePath()
	pen.Draw(photo, box, image.NewUniform(colour), image.Point{})
}
