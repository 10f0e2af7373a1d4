package copies

import (
	"cmp"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/picture"
	"gossipdex/pkg/search"
	"gossipdex/pkg/sift"
)

const (
	// Side is the longer side to which a picture should be shrunk for a Sketcher.
	Side = 256
	// thumbnailSide is the longer side of a sketch's thumbnail, unless the picture is smaller.
	thumbnailSide = 128
	// maxFeatures is how many features a sketch keeps.
	maxFeatures = 192
	// contrast is low, so that a crop of sky or water has keypoints too.
	contrast = 0.004
)

// Sketch is what is kept of a picture.
type Sketch struct {
	Thumbnail picture.Gray
	// Each feature has a code, and a place in the thumbnail.
	codes  []code
	places []search.Place
}

// Sketcher makes sketches. It serves one goroutine at a time.
type Sketcher struct{ extractor *sift.Extractor }

// NewSketcher allocates the working memory.
func NewSketcher() (*Sketcher, error) {
	extractor, err := sift.NewExtractor(sift.Options{Descriptor: sift.RootSIFT, ContrastThreshold: contrast})
	return &Sketcher{extractor}, err
}

// Sketch keeps the coarsest features, which are those that outlast shrinking and compression.
func (s *Sketcher) Sketch(pic picture.Gray) Sketch {
	thumbnail := pic.Shrunk(thumbnailSide)
	pic.OriginalWidth, pic.OriginalHeight = thumbnail.Width, thumbnail.Height // so keypoints come in the thumbnail's pixels
	features := s.extractor.Extract(pic)
	rows := batch.Range(len(features.Keypoints))
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(features.Keypoints[b].Scale, features.Keypoints[a].Scale) })
	rows = rows[:min(len(rows), maxFeatures)]
	return Sketch{
		Thumbnail: thumbnail,
		codes:     batch.Map(rows, func(row int) code { return encode(features.Descriptors.Slice(row, row+1).Bytes) }),
		places:    batch.Map(rows, func(row int) search.Place { return search.Place(features.Keypoints[row]) }),
	}
}
