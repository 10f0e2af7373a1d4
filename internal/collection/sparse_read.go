package collection

import (
	"cmp"

	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// sparseReader reads the batches of one table.
type sparseReader struct {
	// format has no width until a direction has been read.
	format search.SparseFormat
}

// read gives a batch's signatures, and its other columns.
func (r *sparseReader) read(b table.Batch) (signatures []search.Sparse, rest table.Batch, err error) {
	ours := columnsOf(r.format)
	for _, name := range ours {
		if !b.Has(name) {
			return nil, b, b.Errorf(-1, "it lacks the column %q of its sparse signatures", name)
		}
	}
	signatures, err = readWords(b, "", &r.format)
	if err == nil && r.format.Compact {
		err = readCompact(b, signatures, r.format)
	} else if err == nil {
		err = readWeights(b, signatures)
	}
	if err != nil {
		return nil, b, err
	}
	for row, s := range signatures {
		if !r.format.Fits(s) {
			return nil, b, b.Errorf(row, "a sparse signature needs rising words below %d, each with one item in its other lists, and weights from 0 to 1", search.MaxWords)
		}
	}
	return signatures, b.Without(ours...), nil
}

// readWords gives signatures with their words, directions and any spots. It settles the format's width.
func readWords(b table.Batch, prefix string, format *search.SparseFormat) ([]search.Sparse, error) {
	column := b.Column(prefix + directionsColumn(*format))
	words, wordsErr := table.NumberLists[uint32](b.Column(prefix + wordsColumn))
	directions, offsets, directionsErr := column.Bags()
	if err := cmp.Or(wordsErr, directionsErr); err != nil {
		return nil, err
	}
	directions = directions.Narrowed()
	format.Width = cmp.Or(format.Width, directions.Dim)
	if directions.Rows() > 0 && (!directions.IsBytes() || directions.Dim != format.Width) {
		return nil, column.Errorf(-1, "does not hold vectors of %d bytes", format.Width)
	}
	signatures := make([]search.Sparse, b.Rows())
	for row := range signatures {
		signatures[row] = search.Sparse{Words: words[row], Directions: directions.Slice(offsets[row], offsets[row+1]).Bytes}
	}
	if !format.Compact {
		return signatures, nil
	}
	return signatures, readSpots(b, prefix, signatures)
}

func readSpots(b table.Batch, prefix string, signatures []search.Sparse) error {
	for row, s := range signatures {
		signatures[row].Spots = make([]search.Spot, len(s.Words))
	}
	for at, name := range spotColumns {
		column := b.Column(prefix + name)
		lists, err := table.NumberLists[uint8](column)
		if err != nil {
			return err
		}
		for row, values := range lists {
			spots := vec.Reinterpret[[4]uint8](signatures[row].Spots)
			if len(values) != len(spots) {
				return column.Errorf(row, "has %d numbers for %d words", len(values), len(spots))
			}
			for i, value := range values {
				spots[i][at] = value
			}
		}
	}
	return nil
}

func readWeights(b table.Batch, signatures []search.Sparse) error {
	weights, err := table.NumberLists[float32](b.Column(weightsColumn))
	for row := range weights {
		signatures[row].Weights = weights[row]
	}
	return err
}

// readCompact adds what readWords leaves.
func readCompact(b table.Batch, signatures []search.Sparse, format search.SparseFormat) error {
	units, unitsErr := table.Numbers[float32](b.Column(unitColumn))
	weights, weightsErr := table.Numbers[float32](b.Column(weightColumn))
	palettes, palettesErr := table.NumberLists[uint8](b.Column(table.Palette))
	if err := cmp.Or(unitsErr, weightsErr, palettesErr); err != nil {
		return err
	}
	for row := range signatures {
		signatures[row].Unit = units[row]
		signatures[row].Weight = weights[row]
		signatures[row].Palette = palettes[row]
	}
	if format == search.CompactStored {
		return nil
	}
	probes, err := readWords(b, probePrefix, new(search.CompactStored))
	for row, p := range probes {
		signatures[row].Probes = search.Probes{Words: p.Words, Signs: p.Directions, Spots: p.Spots}
	}
	return err
}
