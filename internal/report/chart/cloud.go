package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Cloud is points in the plane, in groups of one colour each.
type Cloud [][][2]float64

// Points plots data, in its groups' colours.
func Points(title string, data Cloud) Chart { return scatter(title, dots{Cloud: data}) }

// Words plots codebooks as rings over data. One codebook is black; several take the colours from the data.
func Words(title string, data, words Cloud) Chart {
	if len(words) == 1 {
		return scatter(title, dots{Cloud: data}, dots{Cloud: words, rings: true, plain: color.Black})
	}
	return scatter(title, dots{Cloud: data, plain: color.Gray{Y: 185}}, dots{Cloud: words, rings: true})
}

func scatter(title string, layers ...dots) Chart {
	c := newChart(title, "", "")
	var xs, ys []float64
	for _, layer := range layers {
		c.plot.Add(layer)
		for _, group := range layer.Cloud {
			for _, p := range group {
				xs = append(xs, p[0])
				ys = append(ys, p[1])
			}
		}
	}
	scale(&c.plot.X, xs, false)
	scale(&c.plot.Y, ys, false)
	return c
}

type dots struct {
	Cloud
	rings bool
	// plain, if set, is the colour of all groups.
	plain color.Color
}

// Plot implements plot.Plotter. A group is one path, which is several times shorter than a glyph for each point.
func (d dots) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	for style, group := range d.Cloud {
		const dot, ring = 1.4, 2.4
		var path vg.Path
		for _, point := range group {
			at := vg.Point{X: toX(point[0]), Y: toY(point[1])}
			if d.rings {
				path.Move(at.Add(vg.Point{X: ring}))
				path.Arc(at, ring, 0, 2*math.Pi)
			} else {
				path.Move(at.Sub(vg.Point{X: dot / 2}))
				path.Line(at.Add(vg.Point{X: dot / 2}))
			}
		}
		line := draw.LineStyle{Color: colour(style), Width: dot}
		if d.plain != nil {
			line.Color = d.plain
		}
		if d.rings {
			line.Width = 0.7
		}
		c.SetLineStyle(line)
		c.Stroke(path)
	}
}
