package table

import (
	"iter"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// Columns that bags may have beside their descriptors.
const (
	// Keypoints gives the place of each descriptor.
	Keypoints = "keypoints"
	// Palette has the bytes of the image's picture.Palette, or none.
	Palette = "palette"
)

// keypointFields are those of the column Keypoints, in the order of ImageBag's.
var keypointFields = []string{"x", "y", "scale", "angle"}

// ImageBag is the descriptors of one image.
type ImageBag struct {
	ID string
	// Descriptors lie end to end.
	Descriptors []uint8
	// Keypoints holds the x, y, scale and angle of each descriptor.
	Keypoints [][4]float32
	Palette   []uint8
}

// OfBags gathers bags into the batches of a table, as it is read. Those get the columns that are named as extras.
func OfBags(meta Meta, bags iter.Seq2[ImageBag, error], dim int, extras ...string) Table {
	const rowOverhead = 256
	meta.Kind, meta.IDColumn = KindBags, ID
	return Table{Meta: meta, Schema: bagBatch(nil, dim, extras), Batches: func(yield func(Batch, error) bool) {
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
				if !yield(bagBatch(pending, dim, extras), nil) {
					return
				}
				pending, size = nil, 0
			}
		}
		if len(pending) > 0 {
			yield(bagBatch(pending, dim, extras), nil)
		}
	}}
}

func bagBatch(bags []ImageBag, dim int, extras []string) Batch {
	ids := make([]string, len(bags))
	offsets := make([]int, len(bags)+1)
	descriptors := vec.Blocks{{Dim: dim}}
	for i, bag := range bags {
		ids[i] = bag.ID
		offsets[i+1] = offsets[i] + len(bag.Descriptors)/dim
		descriptors = append(descriptors, vec.Matrix{Dim: dim, Bytes: bag.Descriptors})
	}
	rows := NewBatch(NewStrings(ID, ids), NewLists(Bag, NewVectors("", descriptors.Joined()), offsets))
	if slices.Contains(extras, Keypoints) {
		rows = rows.With(keypointsOf(bags, offsets))
	}
	if slices.Contains(extras, Palette) {
		rows = rows.With(NewNumberLists(Palette, batch.Map(bags, func(bag ImageBag) []uint8 { return bag.Palette })))
	}
	return rows
}

func keypointsOf(bags []ImageBag, offsets []int) Column {
	var fields []Column
	for i, name := range keypointFields {
		values := make([]float32, 0, offsets[len(bags)])
		for _, bag := range bags {
			for _, point := range bag.Keypoints {
				values = append(values, point[i])
			}
		}
		fields = append(fields, NewNumbers(name, values))
	}
	return NewLists(Keypoints, NewStructs("", fields...), offsets)
}

// Places reads a column of Keypoints. Row i has those from offsets[i] up to offsets[i+1].
func (c Column) Places() (places []search.Place, offsets []int, err error) {
	items, offsets, err := c.Items()
	if err != nil || items.Len() == 0 {
		return nil, offsets, err
	}
	fields, err := items.Fields()
	if err != nil {
		return nil, nil, err
	}
	var values [4][]float32
	for i, name := range keypointFields {
		if !fields.Has(name) {
			return nil, nil, c.Errorf(-1, "has no field %q", name)
		}
		values[i], err = Numbers[float32](fields.Column(name))
		if err != nil {
			return nil, nil, err
		}
	}
	places = make([]search.Place, items.Len())
	for i := range places {
		places[i] = search.Place{X: values[0][i], Y: values[1][i], Scale: values[2][i], Angle: values[3][i]}
	}
	return places, offsets, nil
}
