package metrics

import (
	"cmp"
	"slices"

	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// Hops gives what a query of a results table cost on average.
func Hops(results table.Table) (Figures, error) {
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
	figures := Figures{
		{"hops", mean(hops)}, {"hops_p99", percentile(hops, 99)}, {"messages", mean(messages)}, {"bytes", mean(bytes)},
		{"complete", share(completed, rows.Rows())}, {"queries", rows.Rows()},
	}
	if !rows.Has(fcquery.ScoredShare) {
		return figures, nil
	}
	shares, err := table.Numbers[float64](rows.Column(fcquery.ScoredShare))
	return append(figures, Figure{fcquery.ScoredShare, mean(shares)}), err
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

// percentile is the least of values that at least percent of them do not exceed.
func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}

// share is part/whole, and 1 where there was nothing to get wrong.
func share(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}
