package collection

import (
	"gossipdex/internal/batch"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// KindSparse is the kind of a table of sparse signatures.
const KindSparse table.Kind = "sparse signatures"

// Columns of sparse signatures. A table has residuals or signs; weights if they are full, and else the rest.
const (
	wordsColumn     = "words"
	weightsColumn   = "weights"
	residualsColumn = "residuals"
	signsColumn     = "signs"
	unitColumn      = "spot_unit"
	weightColumn    = "signature_weight"
	// A compact query's probes have the columns of words, signs and spots again, with this before their names.
	probePrefix = "probe_"
)

// spotColumns has one for each byte of a search.Spot, as they compress better apart.
var spotColumns = [4]string{"spot_x", "spot_y", "spot_scale", "spot_angle"}

// IsSparse reports whether t has the columns of sparse signatures.
func IsSparse(t table.Table) bool {
	has := t.Schema.Has
	return has(wordsColumn) && (has(weightsColumn) || has(weightColumn)) && (has(residualsColumn) || has(signsColumn))
}

// RequireSparse returns an error unless t IsSparse.
func RequireSparse(t table.Table) error {
	if IsSparse(t) {
		return nil
	}
	return t.WrongKind(string(KindSparse), "encode asmk did not make it")
}

// formatOf has no width for full signatures, as a text file does not state it.
func formatOf(t table.Table) search.SparseFormat {
	switch has := t.Schema.Has; {
	case !has(weightColumn) || !has(unitColumn):
		return search.SparseFormat{Binary: !has(residualsColumn)}
	case has(probePrefix + wordsColumn):
		return search.CompactQuery
	default:
		return search.CompactStored
	}
}

func directionsColumn(format search.SparseFormat) string {
	if format.Binary {
		return signsColumn
	}
	return residualsColumn
}

// columnsOf names the columns of signatures in a format.
func columnsOf(format search.SparseFormat) []string {
	format.Width = max(format.Width, 1)
	return table.NewBatch(SparseColumns(nil, format)...).Names()
}

// SparseColumns lays out sparse signatures, a row each.
func SparseColumns(signatures []search.Sparse, format search.SparseFormat) []table.Column {
	if !format.Compact {
		return []table.Column{
			table.NewNumberLists(wordsColumn, batch.Map(signatures, func(s search.Sparse) []uint32 { return s.Words })),
			table.NewNumberLists(weightsColumn, batch.Map(signatures, func(s search.Sparse) []float32 { return s.Weights })),
			layOutDirections("", signatures, format),
		}
	}
	columns := append(layOutCompact("", signatures, format),
		table.NewNumbers(unitColumn, batch.Map(signatures, func(s search.Sparse) float32 { return s.Unit })),
		table.NewNumbers(weightColumn, batch.Map(signatures, func(s search.Sparse) float32 { return s.Weight })),
		table.NewNumberLists(table.Palette, batch.Map(signatures, func(s search.Sparse) []uint8 { return s.Palette })))
	if format == search.CompactStored {
		return columns
	}
	probes := batch.Map(signatures, func(s search.Sparse) search.Sparse {
		return search.Sparse{Words: s.Probes.Words, Directions: s.Probes.Signs, Spots: s.Probes.Spots}
	})
	return append(columns, layOutCompact(probePrefix, probes, search.CompactStored)...)
}

func layOutDirections(prefix string, signatures []search.Sparse, format search.SparseFormat) table.Column {
	offsets := []int{0}
	directions := vec.Blocks{{Dim: format.Width}}
	for i, s := range signatures {
		offsets = append(offsets, offsets[i]+len(s.Words))
		directions = append(directions, vec.Matrix{Dim: format.Width, Bytes: s.Directions})
	}
	return table.NewLists(prefix+directionsColumn(format), table.NewVectors("", directions.Joined()), offsets)
}

// layOutCompact gives the columns that have an item for each word.
func layOutCompact(prefix string, signatures []search.Sparse, format search.SparseFormat) []table.Column {
	words := batch.Map(signatures, func(s search.Sparse) []uint16 {
		return batch.Map(s.Words, func(word uint32) uint16 { return uint16(word) })
	})
	columns := []table.Column{table.NewNumberLists(prefix+wordsColumn, words), layOutDirections(prefix, signatures, format)}
	for at, name := range spotColumns {
		columns = append(columns, table.NewNumberLists(prefix+name, batch.Map(signatures, func(s search.Sparse) []uint8 {
			return batch.Map(vec.Reinterpret[[4]uint8](s.Spots), func(spot [4]uint8) uint8 { return spot[at] })
		})))
	}
	return columns
}
