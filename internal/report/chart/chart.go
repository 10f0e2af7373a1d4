// Package chart draws curves and point clouds as SVG.
package chart

import (
	"bytes"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Sizes, in points.
const (
	width, height  = 250, 200
	margin         = 8
	legendLine     = 11.5
	chartsInOneRow = 3
)

// Chart is one pair of axes with its legend.
type Chart struct {
	plot    *plot.Plot
	legend  plot.Legend
	entries int
	// x and y label the axes. The library would misplace its own on a logarithmic one, and shrink the plot.
	x, y string
}

func newChart(title, x, y string) Chart {
	p := plot.New()
	p.Title.Text = title
	p.Title.TextStyle.Font = sans(10)
	p.Title.Padding = 4
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Tick.Label.Font, axis.Tick.Length = sans(8), 4
	}
	legend := plot.NewLegend()
	legend.TextStyle.Font = sans(8.5)
	legend.Top, legend.Left = true, true
	legend.Padding = legendLine - legend.TextStyle.Height("M")
	return Chart{plot: p, legend: legend, x: x, y: y}
}

// Under returns the chart with a heading before its title.
func (c Chart) Under(heading string) Chart {
	titled := *c.plot
	titled.Title.Text = strings.TrimSpace(heading + "\n" + titled.Title.Text)
	c.plot = &titled
	return c
}

func sans(size font.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// palette is Okabe and Ito's, which colour-blind readers can tell apart, with a darker yellow and violet for black.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {100, 60, 170, 255}, {140, 130, 20, 255},
}

// Colours is how many series a chart can tell apart by colour alone.
const Colours = 8

func colour(style int) color.NRGBA { return palette[style%Colours] }

// draw puts the axes at the top of a tile, and the legend below.
func (c Chart) draw(tile draw.Canvas) {
	const labelRoom = 14
	frame := draw.Crop(tile, margin/2+labelRoom, -margin, tile.Size().Y-height+labelRoom, -margin/2)
	c.plot.Draw(frame)
	centre := c.plot.DataCanvas(frame)
	label := c.plot.Title.TextStyle
	label.Font, label.YAlign = sans(9), draw.YCenter
	tile.FillText(label, vg.Point{X: centre.Center().X, Y: frame.Min.Y - labelRoom/2}, c.x)
	label.Rotation = math.Pi / 2
	tile.FillText(label, vg.Point{X: frame.Min.X - labelRoom + 3, Y: centre.Center().Y}, c.y)
	c.legend.Draw(draw.Crop(tile, 2*margin, 0, 0, -height-margin/2))
}

// SVG draws charts side by side, three to a row, as an element that is also a whole file.
func SVG(charts ...Chart) ([]byte, error) {
	var legendHeight vg.Length
	for _, c := range charts {
		legendHeight = max(legendHeight, vg.Length(c.entries)*legendLine+margin)
	}
	tiles := draw.Tiles{Cols: min(len(charts), chartsInOneRow), Rows: (len(charts) + chartsInOneRow - 1) / chartsInOneRow}
	canvas := vgsvg.New(vg.Length(tiles.Cols)*width, vg.Length(tiles.Rows)*(height+legendHeight))
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	for i, c := range charts {
		c.draw(tiles.At(whole, i%tiles.Cols, i/tiles.Cols))
	}
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, err
	}
	svg := bytes.TrimPrefix(out.Bytes(), []byte(`<?xml version="1.0"?>`+"\n")) // which HTML does not allow
	// Arial has Liberation's widths, and readers who lack both should not get a serif.
	return bytes.ReplaceAll(svg, []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif")), nil
}
