package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Point is the mean and the range of several runs at one X. All are finite.
type Point struct{ X, Mean, Min, Max float64 }

// Series is one line of a chart.
type Series struct {
	Label string
	// Style picks the colour and the marks, so that a series looks the same in several charts.
	Style  int
	Points []Point
	// Level says that its one point holds at every X.
	Level bool
}

// Axis describes X or Y.
type Axis struct {
	Label string
	// Log asks for a logarithmic scale, which leaves out what is not positive.
	Log bool
	// Names makes X a list of cases, numbered from 0, with no lines between them.
	Names []string
}

// fewPoints is the most that get marks and bars. More get a band.
const fewPoints = 12

// Curves plots series, whose points are in order of X.
func Curves(title string, x, y Axis, series []Series) Chart {
	c := newChart(title, x.Label, y.Label)
	var xs, ys []float64
	for _, s := range series {
		for _, p := range s.Points {
			ys = append(ys, p.Mean, p.Min, p.Max)
			if !s.Level {
				xs = append(xs, p.X)
			}
		}
	}
	slices.Sort(xs)
	xs = slices.Compact(xs)
	x.Log = scale(&c.plot.X, xs, x.Log)
	y.Log = scale(&c.plot.Y, ys, y.Log)
	markX(&c.plot.X, xs, x.Names)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 228}
	c.plot.Add(grid)
	for _, s := range series {
		line := curve{Series: s, marked: len(xs) <= fewPoints && !s.Level, joined: x.Names == nil}
		line.Points = slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool {
			return y.Log && p.Mean <= 0 || x.Log && !s.Level && p.X <= 0
		})
		if len(line.Points) == 0 {
			s.Label += " (0)"
		}
		c.plot.Add(line)
		if len(series) > 1 || s.Label != "" {
			c.legend.Add(s.Label, line)
			c.entries++
		}
	}
	return c
}

// curve draws a Series.
type curve struct {
	Series
	marked, joined bool
}

func (s curve) line() draw.LineStyle {
	style := draw.LineStyle{Color: colour(s.Style), Width: 1.2}
	if s.Level {
		style.Dashes = []vg.Length{4, 2}
	} else if s.Style >= Colours {
		style.Dashes = []vg.Length{1.5, 1.5}
	}
	return style
}

func (s curve) mark() draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}}
	return draw.GlyphStyle{Color: colour(s.Style), Radius: 2.3, Shape: shapes[s.Style%len(shapes)]}
}

// Plot implements plot.Plotter.
func (s curve) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	points := s.Points
	if s.Level && len(points) > 0 {
		points = []Point{points[0], points[0]}
		points[0].X, points[1].X = p.X.Min, p.X.Max
	}
	var means, least, greatest []vg.Point
	for _, point := range points {
		at := func(y float64) vg.Point { return vg.Point{X: toX(point.X), Y: toY(math.Max(y, p.Y.Min))} }
		means = append(means, at(point.Mean))
		least = append(least, at(point.Min))
		greatest = append(greatest, at(point.Max))
	}
	if s.marked {
		for i, mean := range means {
			c.StrokeLines(draw.LineStyle{Color: colour(s.Style), Width: 0.6}, []vg.Point{least[i], greatest[i]})
			c.DrawGlyphNoClip(s.mark(), mean)
		}
	} else if !slices.Equal(least, greatest) {
		pale := colour(s.Style)
		pale.A = 40
		slices.Reverse(least)
		c.FillPolygon(pale, append(greatest, least...))
	}
	if s.joined || s.Level {
		c.StrokeLines(s.line(), means)
	}
}

// Thumbnail implements plot.Thumbnailer.
func (s curve) Thumbnail(c *draw.Canvas) {
	centre := c.Center()
	c.StrokeLine2(s.line(), c.Min.X, centre.Y, c.Max.X, centre.Y)
	if s.marked {
		c.DrawGlyphNoClip(s.mark(), centre)
	}
}
