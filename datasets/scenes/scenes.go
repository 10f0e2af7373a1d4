// Package scenes draws groups of views of made-up scenes, so that image search can be tried and
// tested without a download.
package scenes

import (
	"image/color"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// point is a place in a scene, whose middle square runs from -1 to 1.
type point struct{ x, y float64 }

// shape is a filled polygon.
type shape struct {
	outline []point
	colour  color.RGBA
}

// Scene is a heap of coloured shapes.
type Scene struct {
	shapes []shape
	// Tags name the scene's colours and forms.
	Tags []string
}

var palette = map[string]color.RGBA{
	"red": {200, 50, 45, 255}, "orange": {235, 140, 40, 255}, "yellow": {240, 215, 70, 255}, "green": {60, 150, 75, 255},
	"teal": {35, 135, 140, 255}, "blue": {50, 90, 190, 255}, "purple": {120, 65, 160, 255}, "pink": {240, 150, 180, 255},
	"brown": {115, 75, 45, 255}, "grey": {130, 130, 135, 255},
}

// form is a polygon whose corners lie in turn on the unit circle and on an inner one, squeezed in height.
type form struct {
	corners       int
	inner, height float64
}

var forms = map[string]form{
	"discs": {24, 1, 1}, "ovals": {24, 1, 0.45}, "triangles": {3, 1, 1}, "squares": {4, 1, 1}, "hexagons": {6, 1, 1},
	"stars": {10, 0.45, 1}, "sparks": {8, 0.25, 1}, "needles": {4, 1, 0.15}, "gears": {20, 0.75, 1},
}

const (
	shapesPerScene = 900
	// extent is how far shapes lie from the middle, so that every view is full of them.
	extent = 1.9
)

// New makes up a scene.
func New(rng *rand.Rand) Scene {
	colourNames := choose(palette, 4, rng)
	formNames := choose(forms, 3, rng)
	s := Scene{Tags: slices.Concat(colourNames, formNames)}
	for i := range shapesPerScene {
		radius := 0.5 / math.Sqrt(1+float64(i)/8) // large ones first, so that small ones stay in sight
		centre := point{extent * uniform(rng), extent * uniform(rng)}
		s.shapes = append(s.shapes, shape{
			outline: forms[formNames[rng.IntN(len(formNames))]].outline(centre, radius, math.Pi*uniform(rng)),
			colour:  shade(palette[colourNames[rng.IntN(len(colourNames))]], 0.45+rng.Float64()),
		})
	}
	return s
}

func choose[T any](from map[string]T, n int, rng *rand.Rand) []string {
	names := slices.Sorted(maps.Keys(from))
	rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:n]
}

// uniform draws from -1 to 1.
func uniform(rng *rand.Rand) float64 { return 2*rng.Float64() - 1 }

func (p point) turned(angle float64) point {
	sin, cos := math.Sincos(angle)
	return point{p.x*cos - p.y*sin, p.x*sin + p.y*cos}
}

func (f form) outline(centre point, radius, angle float64) []point {
	outline := make([]point, f.corners)
	for i := range outline {
		p := point{x: radius}
		if i%2 == 1 {
			p.x *= f.inner
		}
		p = p.turned(2 * math.Pi * float64(i) / float64(f.corners))
		p = point{p.x, p.y * f.height}.turned(angle)
		outline[i] = point{centre.x + p.x, centre.y + p.y}
	}
	return outline
}

func shade(c color.RGBA, light float64) color.RGBA {
	lit := func(v uint8) uint8 { return uint8(min(255, float64(v)*light)) }
	return color.RGBA{lit(c.R), lit(c.G), lit(c.B), 255}
}
