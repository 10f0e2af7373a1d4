package picture

// orientation says how to turn a stored picture upright: mirror its axes, then swap them.
type orientation struct{ mirrorX, mirrorY, swap bool }

// orientations is indexed by the value of the EXIF tag.
var orientations = map[string]orientation{
	"2": {mirrorX: true},
	"3": {mirrorX: true, mirrorY: true},
	"4": {mirrorY: true},
	"5": {swap: true},
	"6": {mirrorY: true, swap: true},
	"7": {mirrorX: true, mirrorY: true, swap: true},
	"8": {mirrorX: true, swap: true},
}

func upright(stored Gray, o orientation) Gray {
	if o == (orientation{}) {
		return stored
	}
	out := stored
	first, across, down := 0, 1, stored.Width
	if o.mirrorX {
		first = stored.Width - 1
		across = -across
	}
	if o.mirrorY {
		first += (stored.Height - 1) * stored.Width
		down = -down
	}
	if o.swap {
		across, down = down, across
		out.Width, out.Height = out.Height, out.Width
		out.OriginalWidth, out.OriginalHeight = out.OriginalHeight, out.OriginalWidth
	}
	out.Pix = make([]uint8, len(stored.Pix))
	for y := range out.Height {
		for x := range out.Width {
			out.Pix[y*out.Width+x] = stored.Pix[first+y*down+x*across]
		}
	}
	return out
}

// mirrored adds an exchange of left and right, or else of top and bottom.
func (o orientation) mirrored(leftRight bool) orientation {
	if leftRight != o.swap {
		o.mirrorX = !o.mirrorX
	} else {
		o.mirrorY = !o.mirrorY
	}
	return o
}

// turnedLeft adds a quarter turn anticlockwise.
func (o orientation) turnedLeft() orientation {
	o = o.mirrored(true)
	o.swap = !o.swap
	return o
}
