package report

import (
	"fmt"
	"math"
	"slices"
)

const (
	// Each of a drawing's two pictures fits a square of this side, in the units of its SVG.
	drawingSide = 480
	drawingGap  = 20
	// maxLines keeps the pictures visible, and the page small.
	maxLines = 40
	// lineColours is how many colours the page's style has, by which the eye follows a line among parallel ones.
	lineColours = 4
)

// drawing is a query beside a match, with a line for each matched point.
type drawing struct{ Query, Match card }

type drawings []drawing

func (all *drawings) add(query, match card) {
	if len(match.Points) > 0 && query.Photo != nil && match.Photo != nil && query.Photo != match.Photo {
		*all = append(*all, drawing{query, match})
	}
}

// Drawable leaves out those whose photos turned out to be unreadable, or of unknown size.
func (all drawings) Drawable() drawings {
	return slices.DeleteFunc(slices.Clone(all), func(d drawing) bool { return !d.Query.Photo.HasSize() || !d.Match.Photo.HasSize() })
}

// frame is where a picture lies in a drawing.
type frame struct{ left, top, zoom float64 }

// frameOf centres a photo in a box as wide as drawingSide, as the page's style does.
func frameOf(p *photo, boxLeft, boxHeight float64) frame {
	zoom := zoomOf(p)
	return frame{boxLeft + (drawingSide-zoom*float64(p.Width))/2, (boxHeight - zoom*float64(p.Height)) / 2, zoom}
}

func zoomOf(p *photo) float64 { return drawingSide / float64(max(p.Width, p.Height)) }

// place takes whole coordinates for the centres of pixels, as keypoints do.
func (f frame) place(x, y float64) string {
	return fmt.Sprintf("%.0f %.0f", f.left+(x+0.5)*f.zoom, f.top+(y+0.5)*f.zoom)
}

func (d drawing) Width() int { return 2*drawingSide + drawingGap }

// Height is that of the taller picture.
func (d drawing) Height() float64 {
	height := func(p *photo) float64 { return zoomOf(p) * float64(p.Height) }
	return math.Ceil(max(height(d.Query.Photo), height(d.Match.Photo)))
}

// Lines is how many of the points are drawn.
func (d drawing) Lines() int { return min(len(d.Match.Points), maxLines) }

// Paths has the SVG path of the lines of each colour. They are taken evenly from all the points.
func (d drawing) Paths() []string {
	query := frameOf(d.Query.Photo, 0, d.Height())
	match := frameOf(d.Match.Photo, drawingSide+drawingGap, d.Height())
	paths := make([]string, min(lineColours, d.Lines()))
	for i := range d.Lines() {
		p := d.Match.Points[i*len(d.Match.Points)/d.Lines()]
		paths[i%lineColours] += "M" + query.place(p.QueryX, p.QueryY) + "L" + match.place(p.X, p.Y)
	}
	return paths
}
