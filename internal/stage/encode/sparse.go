package encode

import (
	"fmt"
	"slices"

	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
)

// sparseRows is more than a batch of bags has, as sparse signatures are no larger than those.
const sparseRows = 1 << 16

// Sparse gives each bag its full sparse signature.
func Sparse(in Input, e signature.ASMK) (table.Table, error) {
	if err := in.takeAsBags(); err != nil {
		return table.Table{}, err
	}
	dim := in.Model.Words().Dim
	if e.Binary && dim%8 != 0 {
		return table.Table{}, fmt.Errorf("%s: its words have dimension %d, and binary signatures need a multiple of 8", in.Model.Name, dim)
	}
	meta := in.signatureMeta(collection.KindSparse, search.ASMK, e)
	return in.byCodebook(meta, in.shared(), sparseRows, func(c chunk, runs []run) ([]table.Column, error) {
		var signatures []search.Sparse
		for _, r := range runs {
			for _, bag := range r.bags(c.vectors) {
				signatures = append(signatures, e.Encode(bag, r.codebook))
			}
		}
		return collection.SparseColumns(signatures, e.Format(dim)), nil
	})
}

// Compact gives each bag its compact signature, which uses up its keypoints and any palette.
func Compact(in Input, e signature.Compact) (table.Table, error) {
	if err := in.takeAsBags(); err != nil {
		return table.Table{}, err
	}
	if words := in.Model.Words(); words.Dim != search.CompactDim || words.Rows() > signature.MaxCompactWords {
		return table.Table{}, fmt.Errorf("%s: it has %d words of dimension %d, and compact signatures need at most %d of dimension %d",
			in.Model.Name, words.Rows(), words.Dim, signature.MaxCompactWords, search.CompactDim)
	}
	if !in.Table.Schema.Has(table.Keypoints) {
		return table.Table{}, in.Table.Errorf("it has no %s, which compact signatures need (extract --keypoints adds them)", table.Keypoints)
	}
	meta := in.signatureMeta(collection.KindSparse, search.ASMK, e)
	in.usedUp = []string{table.Keypoints, table.Palette}
	return in.byCodebook(meta, in.shared(), sparseRows, func(c chunk, runs []run) ([]table.Column, error) {
		places, err := placesOf(c.rows, c.vectors)
		if err != nil {
			return nil, err
		}
		var signatures []search.Sparse
		for _, r := range runs {
			for i, bag := range r.bags(c.vectors) {
				signatures = append(signatures, e.Encode(bag, places[r.first+i], r.codebook))
			}
		}
		err = addPalettes(signatures, c.rows)
		return collection.SparseColumns(signatures, e.Format()), err
	})
}

func addPalettes(signatures []search.Sparse, rows table.Batch) error {
	if !rows.Has(table.Palette) {
		return nil
	}
	palettes, err := table.NumberLists[uint8](rows.Column(table.Palette))
	for row, palette := range palettes {
		signatures[row].Palette = palette
	}
	return err
}

// placesOf gives those of each bag's descriptors.
func placesOf(rows table.Batch, bags ingest.Vectors) ([][]search.Place, error) {
	column := rows.Column(table.Keypoints)
	all, offsets, err := column.Places()
	if err != nil {
		return nil, err
	}
	places := make([][]search.Place, rows.Rows())
	for row := range places {
		places[row] = all[offsets[row]:offsets[row+1]]
		if len(places[row]) != bags.Of(row).Rows() {
			return nil, column.Errorf(row, "has %d places for %d descriptors", len(places[row]), bags.Of(row).Rows())
		}
		if at := slices.IndexFunc(places[row], func(p search.Place) bool { return !p.IsValid() }); at >= 0 {
			return nil, column.Errorf(row, "has %+v, which is no place in a picture: it needs pixels, a scale above 0, and radians", places[row][at])
		}
	}
	return places, nil
}
