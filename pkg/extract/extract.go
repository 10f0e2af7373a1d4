// Package extract turns image files into a table of bags of descriptors.
package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"

	"gossipdex/pkg/files"
	"gossipdex/pkg/parallel"
	"gossipdex/pkg/picture"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// maxFileBytes bounds an image file, which is read whole.
const maxFileBytes = 1 << 30

// Options says how to describe images.
type Options struct {
	SIFT sift.Options
	// MaxSide shrinks images whose longer side is greater; 0 never does.
	MaxSide int
	// Keypoints adds the place of each descriptor.
	Keypoints bool
	// Skip, if not nil, is told of each image that cannot be read, in order, and the others go on.
	Skip func(error)
}

// bag is one image's features, or why it has none.
type bag struct {
	id string
	sift.Features
	err error
}

// Bags describes the images on all cores, as the table is read.
func Bags(images []Image, o Options) (table.Table, error) {
	extractors := make(chan *sift.Extractor, parallel.Workers())
	for range cap(extractors) {
		extractor, err := sift.NewExtractor(o.SIFT)
		if err != nil {
			return table.Table{}, err
		}
		extractors <- extractor
	}
	describe := func(image Image) (bag, error) {
		gray, err := load(image.Path, o.MaxSide)
		if err != nil {
			return bag{err: files.Blame(image.Path, err)}, nil
		}
		extractor := <-extractors
		defer func() { extractors <- extractor }()
		return bag{id: image.ID, Features: extractor.Extract(gray)}, nil
	}
	// Reading well ahead keeps all cores busy behind one large image.
	bags := parallel.Map(parallel.Items(images), 8*parallel.Workers(), describe)
	return table.Table{Meta: o.meta(), Schema: o.batch(nil), Batches: o.batches(bags)}, nil
}

func (o Options) meta() table.Meta {
	return table.Meta{
		Kind: table.KindBags, IDColumn: table.ID, Space: table.Space{Descriptor: string(o.SIFT.Descriptor)},
		Stages: []table.Stage{{Command: "extract", Settings: map[string]any{
			"descriptor": o.SIFT.Descriptor, "max_side": o.MaxSide, "contrast": o.SIFT.ContrastThreshold, "max_features": o.SIFT.MaxFeatures,
		}}},
	}
}

func load(path string, maxSide int) (picture.Gray, error) {
	file, err := os.Open(path)
	if err != nil {
		return picture.Gray{}, err
	}
	defer file.Close()
	var data bytes.Buffer
	info, err := file.Stat()
	if err == nil && info.Size() <= maxFileBytes {
		data.Grow(int(info.Size()) + bytes.MinRead)
		_, err = data.ReadFrom(io.LimitReader(file, maxFileBytes+1))
	}
	if err != nil {
		return picture.Gray{}, err
	}
	if info.Size() > maxFileBytes || data.Len() > maxFileBytes {
		return picture.Gray{}, fmt.Errorf("it passes the limit of %d MiB for an image file", maxFileBytes>>20)
	}
	return picture.Decode(data.Bytes(), maxSide)
}

func (o Options) batches(bags iter.Seq2[bag, error]) iter.Seq2[table.Batch, error] {
	const rowOverhead = 256
	return func(yield func(table.Batch, error) bool) {
		var pending []bag
		size := 0
		for b, err := range bags {
			switch b.err = cmp.Or(err, b.err); {
			case b.err == nil:
				pending, size = append(pending, b), size+len(b.Descriptors.Bytes)+rowOverhead
			case o.Skip != nil:
				o.Skip(b.err)
			default:
				yield(table.Batch{}, b.err)
				return
			}
			if size >= table.BatchBytes {
				if !yield(o.batch(pending), nil) {
					return
				}
				pending, size = nil, 0
			}
		}
		yield(o.batch(pending), nil)
	}
}

func (o Options) batch(bags []bag) table.Batch {
	ids, offsets, descriptors := make([]string, len(bags)), make([]int, len(bags)+1), vec.Blocks{{Dim: sift.Dim}}
	for i, b := range bags {
		ids[i], offsets[i+1] = b.id, offsets[i]+len(b.Keypoints)
		descriptors = append(descriptors, vec.Matrix{Dim: sift.Dim, Bytes: b.Descriptors.Bytes})
	}
	batch := table.NewBatch(table.NewStrings(table.ID, ids), table.NewLists(table.Bag, table.NewVectors("", descriptors.Joined()), offsets))
	if !o.Keypoints {
		return batch
	}
	var x, y, scale, angle []float32
	for _, b := range bags {
		for _, k := range b.Keypoints {
			x, y, scale, angle = append(x, k.X), append(y, k.Y), append(scale, k.Scale), append(angle, k.Angle)
		}
	}
	points := table.NewStructs("", table.NewNumbers("x", x), table.NewNumbers("y", y), table.NewNumbers("scale", scale), table.NewNumbers("angle", angle))
	return batch.With(table.NewLists("keypoints", points, offsets))
}
