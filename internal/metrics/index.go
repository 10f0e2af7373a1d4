package metrics

import (
	"slices"

	"gossipdex/internal/stage/fcindex"
)

// Index gives what an index stores, replicas included, and what publishing in it has cost.
func Index(index *fcindex.Index) (Figures, error) {
	loads, err := index.Loads()
	if err != nil {
		return nil, err
	}
	var stored int64
	for _, load := range loads {
		stored += load
	}
	per := func(total, count int64) float64 { return float64(total) / float64(max(count, 1)) }
	totals := index.Totals
	return Figures{
		{"load_max_over_mean", per(slices.Max(loads)*int64(len(loads)), stored)},
		{"bytes_per_document", per(stored, int64(totals.Documents))},
		{"messages_per_publication", per(totals.PublishMessages, totals.Publications)},
		{"bytes_per_publication", per(totals.PublishBytes, totals.Publications)},
		{"documents", totals.Documents},
	}, nil
}
