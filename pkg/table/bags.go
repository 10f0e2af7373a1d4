package table

import (
	"iter"

	"gossipdex/pkg/vec"
)

// Keypoints is the column that gives the place of each descriptor of a bag.
const Keypoints = "keypoints"

// ImageBag is the descriptors of one image.
type ImageBag struct {
	ID string
	// Descriptors lie end to end.
	Descriptors []uint8
	// Keypoints holds the x, y, scale and angle of each descriptor.
	Keypoints [][4]float32
}

// OfBags gathers bags into the batches of a table, as it is read.
func OfBags(meta Meta, bags iter.Seq2[ImageBag, error], dim int, withKeypoints bool) Table {
	const rowOverhead = 256
	meta.Kind, meta.IDColumn = KindBags, ID
	return Table{Meta: meta, Schema: bagBatch(nil, dim, withKeypoints), Batches: func(yield func(Batch, error) bool) {
		var pending []ImageBag
		size := 0
		for bag, err := range bags {
			if err != nil {
				yield(Batch{}, err)
				return
			}
			pending = append(pending, bag)
			size += len(bag.Descriptors) + rowOverhead
			if size >= BatchBytes {
				if !yield(bagBatch(pending, dim, withKeypoints), nil) {
					return
				}
				pending, size = nil, 0
			}
		}
		if len(pending) > 0 {
			yield(bagBatch(pending, dim, withKeypoints), nil)
		}
	}}
}

func bagBatch(bags []ImageBag, dim int, withKeypoints bool) Batch {
	ids := make([]string, len(bags))
	offsets := make([]int, len(bags)+1)
	descriptors := vec.Blocks{{Dim: dim}}
	for i, bag := range bags {
		ids[i] = bag.ID
		offsets[i+1] = offsets[i] + len(bag.Descriptors)/dim
		descriptors = append(descriptors, vec.Matrix{Dim: dim, Bytes: bag.Descriptors})
	}
	batch := NewBatch(NewStrings(ID, ids), NewLists(Bag, NewVectors("", descriptors.Joined()), offsets))
	if !withKeypoints {
		return batch
	}
	var fields []Column
	for i, name := range []string{"x", "y", "scale", "angle"} {
		values := make([]float32, 0, offsets[len(bags)])
		for _, bag := range bags {
			for _, point := range bag.Keypoints {
				values = append(values, point[i])
			}
		}
		fields = append(fields, NewNumbers(name, values))
	}
	return batch.With(NewLists(Keypoints, NewStructs("", fields...), offsets))
}
