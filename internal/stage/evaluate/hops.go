package evaluate

import (
	"cmp"
	"slices"

	"gossipdex/internal/report/sweep"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

var (
	hopsFigures sweep.Catalogue

	hopsFigure = hopsFigures.Add(sweep.Figure{Name: "hops", Better: sweep.Lower, Label: "hops a query"})
	// A search's messages were counted, but a training's are a setting: the paper's M.
	messagesFigure    = hopsFigures.Add(sweep.Figure{Name: "messages", Better: sweep.Lower, Beside: hopsFigure.Name})
	bytesFigure       = hopsFigures.Add(sweep.Figure{Name: "bytes", Better: sweep.Lower, Label: "bytes a query"})
	slowHopsFigure    = hopsFigures.Add(sweep.Figure{Name: "hops_p99", Better: sweep.Lower})
	completeFigure    = hopsFigures.Add(sweep.Figure{Name: "complete", Better: sweep.Higher})
	scoredShareFigure = hopsFigures.Add(sweep.Figure{Name: "scored_share", Better: sweep.Lower})
)

// Hops gives what a query of a results table cost on average.
func Hops(results table.Table) (*Result, error) {
	rows, err := readResults(results, "results", fcquery.Hops, fcquery.Messages, fcquery.Bytes, fcquery.Complete)
	if err != nil {
		return nil, err
	}
	hops, hopsErr := table.Numbers[float64](rows.Column(fcquery.Hops))
	messages, messagesErr := table.Numbers[float64](rows.Column(fcquery.Messages))
	bytes, bytesErr := table.Numbers[float64](rows.Column(fcquery.Bytes))
	complete, completeErr := rows.Column(fcquery.Complete).Bools()
	if err := cmp.Or(hopsErr, messagesErr, bytesErr, completeErr); err != nil {
		return nil, err
	}
	completed := len(slices.DeleteFunc(complete, func(is bool) bool { return !is }))
	r := newResult(results.Meta, hopsFigure.Of(mean(hops)), slowHopsFigure.Of(percentile(hops, 99)))
	r.add(messagesFigure.Of(mean(messages)), bytesFigure.Of(mean(bytes)))
	r.add(completeFigure.Of(share(completed, rows.Rows())), queriesFigure.Of(rows.Rows()))
	if !rows.Has(fcquery.ScoredShare) {
		return r, nil
	}
	shares, err := table.Numbers[float64](rows.Column(fcquery.ScoredShare))
	r.add(scoredShareFigure.Of(mean(shares)))
	return r, err
}

// readResults reads a results table that has these columns and at least one query.
func readResults(results table.Table, what string, columns ...string) (table.Batch, error) {
	if err := results.Require(what, columns...); err != nil {
		return table.Batch{}, err
	}
	rows, err := results.ReadAll()
	if err == nil && rows.Rows() == 0 {
		err = results.Errorf("it holds no queries")
	}
	return rows, err
}

func isResults(t table.Table) bool { return t.Schema.Has(fcquery.Query) && t.Schema.Has(fcquery.IDs) }
