// Package extract turns image files into a table of bags of descriptors.
package extract

import (
	"iter"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/picture"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
)

// maxFileBytes bounds an image file, which is read whole. It admits the largest picture at 48 bits a pixel.
const maxFileBytes = 2 << 30

// Options says how to describe images.
type Options struct {
	SIFT sift.Options
	// MaxSide shrinks images whose longer side is greater; 0 never does.
	MaxSide int
	// Keypoints adds the place of each descriptor.
	Keypoints bool
	// Tags, if not nil, adds keywords.
	Tags *Tags
	// Ledger, if not nil, adds checksums, leaves out the images that it knows unchanged, and ends
	// the table with a row for each that is gone, as fcindex takes them in an update.
	Ledger *Ledger
	// Skip, if not nil, is told of each image that cannot be read, in order, and the others go on.
	Skip func(error)
}

// job is an image on its way from its file's bytes to its bag.
type job struct {
	Image
	data     []byte
	checksum string
	bag      table.ImageBag
	// fault is why the image has no bag.
	fault error
}

// Bags describes the images on all cores, as the table is read.
func Bags(images iter.Seq2[Image, error], o Options) (table.Table, error) {
	extractors := make(chan *sift.Extractor, parallel.Workers())
	for range cap(extractors) {
		extractor, err := sift.NewExtractor(o.SIFT)
		if err != nil {
			return table.Table{}, err
		}
		extractors <- extractor
	}
	describe := func(j job) (job, error) {
		if o.Ledger != nil && j.fault == nil {
			if j.checksum = checksum(j.data, o.Tags.of(j.ID)); j.checksum == o.Ledger.earlier[j.ID] {
				j.data = nil
				return j, nil
			}
		}
		var gray picture.Gray
		if j.fault == nil {
			gray, j.fault = picture.Decode(j.data, o.MaxSide)
		}
		if j.data = nil; j.fault == nil {
			extractor := <-extractors
			j.bag = bagOf(j.ID, extractor.Extract(gray))
			extractors <- extractor
		}
		return j, nil
	}
	// Running well ahead keeps all cores busy behind one large image.
	done := parallel.Map(load(images), 8*parallel.Workers(), describe)
	return table.OfBags(o.meta(), o.survivors(done), sift.Dim, o.Keypoints).Map(o.annotate)
}

func (o Options) annotate(bags table.Batch) (table.Batch, error) {
	ids, err := bags.Column(table.ID).Strings()
	if o.Tags != nil {
		lists := make([][]string, len(ids))
		for row, id := range ids {
			lists[row] = o.Tags.of(id)
		}
		bags = bags.With(table.NewStringLists(table.Keywords, lists))
	}
	if o.Ledger != nil {
		bags = bags.With(o.Ledger.columns(ids)...)
	}
	return bags, err
}

// load reads the files one after another, as a tar archive demands.
func load(images iter.Seq2[Image, error]) iter.Seq2[job, error] {
	return func(yield func(job, error) bool) {
		for image, err := range images {
			j := job{Image: image}
			if err == nil {
				j.data, j.fault = image.Read(maxFileBytes)
			}
			if !yield(j, err) {
				return
			}
		}
	}
}

func bagOf(id string, features sift.Features) table.ImageBag {
	points := make([][4]float32, len(features.Keypoints))
	for i, k := range features.Keypoints {
		points[i] = [4]float32{k.X, k.Y, k.Scale, k.Angle}
	}
	return table.ImageBag{ID: id, Descriptors: features.Descriptors.Bytes, Keypoints: points}
}

func (o Options) survivors(done iter.Seq2[job, error]) iter.Seq2[table.ImageBag, error] {
	return func(yield func(table.ImageBag, error) bool) {
		for j, err := range done {
			if j.fault != nil {
				if err = files.WithPath(j.Path, j.fault); o.Skip != nil {
					o.Skip(err)
					continue
				}
			}
			if err == nil && o.Ledger != nil && !o.Ledger.note(j.ID, j.checksum) {
				continue
			}
			if !yield(j.bag, err) || err != nil {
				return
			}
		}
		if o.Ledger == nil {
			return
		}
		for _, id := range o.Ledger.gone() {
			if !yield(table.ImageBag{ID: id}, nil) {
				return
			}
		}
	}
}

func (o Options) meta() table.Meta {
	return table.Meta{
		Space: table.Space{Descriptor: string(o.SIFT.Descriptor)},
		Stages: []table.Stage{{Command: "extract", Settings: map[string]any{
			"descriptor": o.SIFT.Descriptor, "max_side": o.MaxSide, "contrast": o.SIFT.ContrastThreshold, "max_features": o.SIFT.MaxFeatures,
		}}},
	}
}
