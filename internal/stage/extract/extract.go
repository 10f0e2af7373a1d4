// Package extract turns image files into a table of bags of descriptors.
//
// A Finder lists the images, and Bags reads, decodes and describes them. Tags add keywords, and a
// Manifest keeps the work to what has changed since an earlier table. A Cache spares reading the rest.
package extract

import (
	"cmp"
	"iter"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/picture"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
)

// MaxFileBytes bounds an image file, which is read whole. It allows the largest picture at 48 bits a pixel.
const MaxFileBytes = 2 << 30

// Options says how to describe images.
type Options struct {
	SIFT sift.Options
	// MaxSide shrinks images whose longer side is greater; 0 never does.
	MaxSide int
	// Keypoints adds the place of each descriptor, and Palette each image's colours.
	Keypoints, Palette bool
	// Tags, if not nil, adds keywords.
	Tags *Tags
	// StaleTags lets them all be of images that are gone.
	StaleTags bool
	// Manifest, if not nil, adds checksums, leaves out the images that it knows unchanged, and ends
	// the table with a row for each that is gone, as fcindex takes them in an update. A finder with
	// a Cache needs one.
	Manifest *Manifest
	// SkipBad logs an image that cannot be read, and goes on with the others.
	SkipBad bool
	Log     Logger
}

// Logger is told what was left out.
type Logger interface {
	Notef(format string, args ...any)
	Warnf(format string, args ...any)
}

// extraction is one run over a finder's images.
type extraction struct {
	Options
	finder *Finder
	// extractors holds one for each core.
	extractors chan *sift.Extractor
	skipped    int
}

// job is an image on its way from its file's bytes to its bag.
type job struct {
	Image
	data []byte
	// reading is what the file's bytes turned out to be, now or in an earlier run.
	reading
	isCached bool
	bag      table.ImageBag
	// err is why the image has no bag.
	err error
}

// Bags describes the finder's images on all cores, as the table is read.
func Bags(finder *Finder, o Options) (table.Table, error) {
	e := &extraction{Options: o, finder: finder, extractors: make(chan *sift.Extractor, parallel.Workers())}
	for range cap(e.extractors) {
		extractor, err := sift.NewExtractor(o.SIFT)
		if err != nil {
			return table.Table{}, err
		}
		e.extractors <- extractor
	}
	// Running well ahead keeps all cores busy behind one large image.
	done := parallel.Map(e.load(finder.Images()), 8*parallel.Workers(), e.process)
	bags := table.OfBags(o.meta(), e.collect(done), sift.Dim, o.extras()...)
	return bags.Finally(e.summarise).Map(e.annotate)
}

// process keeps an image's error in its job, so that the others can go on. Calls overlap.
func (e *extraction) process(j job) (job, error) {
	if j.err == nil && !j.isCached {
		j.err = e.describe(&j)
	}
	j.data = nil // a finished job may wait long for its turn
	return j, nil
}

// describe gives a job its checksum and, unless the image is unchanged, its bag.
func (e *extraction) describe(j *job) error {
	if e.Manifest != nil {
		j.checksum = checksum(j.data, j.tags)
		if j.checksum == e.Manifest.earlier[j.ID] {
			return nil
		}
	}
	gray, palette, err := e.decode(j.data)
	if err != nil {
		return err
	}
	j.data = nil // SIFT needs the memory
	extractor := <-e.extractors
	j.bag = bagOf(j.ID, extractor.Extract(gray))
	j.bag.Palette = palette
	e.extractors <- extractor
	return nil
}

func (o Options) decode(data []byte) (picture.Gray, []uint8, error) {
	if !o.Palette {
		gray, err := picture.Decode(data, o.MaxSide)
		return gray, nil, err
	}
	gray, palette, err := picture.DecodeWithPalette(data, o.MaxSide)
	return gray, palette[:], err
}

// collect yields the bags of the new and changed images, and then an empty one for each that is gone.
func (e *extraction) collect(done iter.Seq2[job, error]) iter.Seq2[table.ImageBag, error] {
	return func(yield func(table.ImageBag, error) bool) {
		for j, err := range done {
			err = cmp.Or(err, files.WithPath(j.Path, j.err))
			if err == nil { // any other file is tried again, as the cause may pass or the decoder improve
				e.finder.Cache.record(j.ID, j.reading, e.Log)
			}
			switch {
			case j.err != nil && e.SkipBad:
				e.skipped++
				e.Log.Warnf("skipped %v", err)
			case err != nil:
				yield(table.ImageBag{}, err)
				return
			case e.Manifest == nil || e.Manifest.record(j.ID, j.checksum):
				if !yield(j.bag, nil) {
					return
				}
			}
		}
		// A folder without images is more likely an unmounted disk than a reason to delete everything.
		if e.Manifest == nil || e.skipped == e.finder.found {
			return
		}
		e.finder.Cache.finish(e.Log)
		for _, id := range e.Manifest.gone() {
			if !yield(table.ImageBag{ID: id}, nil) {
				return
			}
		}
	}
}

// annotate adds the columns of keywords and checksums.
func (e *extraction) annotate(bags table.Batch) (table.Batch, error) {
	ids, err := bags.Column(table.ID).Strings()
	if e.Tags != nil {
		lists := make([][]string, len(ids))
		for row, id := range ids {
			lists[row] = e.Tags.of(id, e.finder.IDPrefix)
		}
		bags = bags.With(table.NewStringLists(table.Keywords, lists))
	}
	if e.Manifest != nil {
		bags = bags.With(e.Manifest.columns(ids)...)
	}
	return bags, err
}

// load reads the files one after another, as a tar archive demands.
func (e *extraction) load(images iter.Seq2[Image, error]) iter.Seq2[job, error] {
	return func(yield func(job, error) bool) {
		for image, err := range images {
			j := job{Image: image}
			if err == nil {
				e.read(&j)
			}
			if !yield(j, err) {
				return
			}
		}
	}
}

// read gives a job its file's bytes, unless the cache knows that they are unchanged.
func (e *extraction) read(j *job) {
	j.tags = hashTags(e.Tags.of(j.ID, e.finder.IDPrefix))
	cached, isKnown := e.finder.Cache.lookUp(j.Image)
	if isKnown && cached.tags == j.tags && cached.checksum == e.Manifest.earlier[j.ID] {
		j.reading, j.isCached = cached, true
		return
	}
	if stamp, ok := e.finder.Cache.stampOf(j.Image); ok {
		j.stamp = stamp.String()
		stamp.AwaitTick()
	}
	j.data, j.err = j.Read(MaxFileBytes)
}

func bagOf(id string, features sift.Features) table.ImageBag {
	points := make([][4]float32, len(features.Keypoints))
	for i, k := range features.Keypoints {
		points[i] = [4]float32{k.X, k.Y, k.Scale, k.Angle}
	}
	return table.ImageBag{ID: id, Descriptors: features.Descriptors.Bytes, Keypoints: points}
}

func (o Options) extras() (columns []string) {
	if o.Keypoints {
		columns = append(columns, table.Keypoints)
	}
	if o.Palette {
		columns = append(columns, table.Palette)
	}
	return columns
}

func (o Options) meta() table.Meta {
	return table.Meta{
		Space: table.Space{Descriptor: string(o.SIFT.Descriptor)},
		Stages: []table.Stage{{Command: "extract", Settings: map[string]any{
			"descriptor": o.SIFT.Descriptor, "max_side": o.MaxSide, "contrast": o.SIFT.ContrastThreshold, "max_features": o.SIFT.MaxFeatures,
		}}},
	}
}
