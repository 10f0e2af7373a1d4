package peer

import (
	"maps"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/p2p/index"
	"gossipdex/internal/replica"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// Servers has a row for each server on the roster.
func Servers(client *index.Client) table.Table {
	all := client.Status()
	answering := slices.DeleteFunc(slices.Clone(all), func(s replica.Status) bool { return s.Condition == replica.Away })
	offers, failures := askOffers(client.Client, batch.Map(answering, func(s replica.Status) string { return s.Publisher }))
	cause := func(s replica.Status) string {
		if err := failures[s.Publisher]; err != nil && s.Cause == "" {
			return err.Error()
		}
		return s.Cause
	}
	return table.Of(table.Meta{}, table.NewBatch(
		table.NewStrings("address", batch.Map(all, func(s replica.Status) string { return s.Address })),
		table.NewStrings("health", batch.Map(all, func(s replica.Status) string { return string(s.Condition) })),
		table.NewStrings("role", batch.Map(all, func(s replica.Status) string { return string(s.Role) })),
		table.NewNumbers("shards", batch.Map(all, func(s replica.Status) int64 { return int64(s.Held) })),
		table.NewNumbers("to_copy", batch.Map(all, func(s replica.Status) int64 { return int64(s.Lacked) })),
		table.NewStrings(fcquery.Publisher, batch.Map(all, func(s replica.Status) string { return s.Publisher })),
		table.NewNumbers("shared", batch.Map(all, func(s replica.Status) int64 { return int64(offers[s.Publisher].signatures) })),
		table.NewStrings("cause", batch.Map(all, cause)),
	))
}

// Publishers has a row for each that has published documents, or shares some.
func Publishers(client *index.Client) (table.Table, error) {
	counts, isComplete, err := client.Publishers()
	offers, failures := askOffers(client.Client, client.Sharers())
	for _, name := range client.Sharers() {
		counts[name] += offers[name].signatures
	}
	names := slices.Sorted(maps.Keys(counts))
	return table.Of(table.Meta{}, table.NewBatch(
		table.NewStrings(fcquery.Publisher, names),
		table.NewNumbers("documents", batch.Map(names, func(name string) int64 { return int64(counts[name]) })),
		table.NewBools(fcquery.Complete, batch.Map(names, func(name string) bool { return isComplete && failures[name] == nil })),
	)), err
}
