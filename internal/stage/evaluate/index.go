package evaluate

import (
	"slices"

	"gossipdex/internal/report/sweep"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/table"
)

var (
	indexFigures sweep.Catalogue

	imbalanceFigure       = indexFigures.Add(sweep.Figure{Name: "load_max_over_mean", Better: sweep.Lower})
	documentBytesFigure   = indexFigures.Add(sweep.Figure{Name: "bytes_per_document", Better: sweep.Lower})
	publishMessagesFigure = indexFigures.Add(sweep.Figure{Name: "messages_per_publication", Better: sweep.Lower})
	publishBytesFigure    = indexFigures.Add(sweep.Figure{Name: "bytes_per_publication", Better: sweep.Lower})
)

// Index gives what an index stores, replicas included, and what publishing in it has cost.
func Index(file table.Seekable) (*Result, error) {
	index, err := fcindex.Open(file)
	if err != nil {
		return nil, err
	}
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
	return newResult(file.Meta,
		imbalanceFigure.Of(per(slices.Max(loads)*int64(len(loads)), stored)),
		documentBytesFigure.Of(per(stored, int64(totals.Documents))),
		publishMessagesFigure.Of(per(totals.PublishMessages, totals.Publications)),
		publishBytesFigure.Of(per(totals.PublishBytes, totals.Publications)),
		documentsFigure.Of(totals.Documents)), nil
}
