package peer

import (
	"fmt"
	"maps"
	"slices"

	"gossipdex/internal/p2p/index"
	"gossipdex/internal/replica"
	"gossipdex/internal/replica/roster"
)

// earlierTextColumns gives the columns of free text that a publisher last named.
func earlierTextColumns(client *index.Client, publisher string) ([]string, error) {
	columns, isComplete, err := client.TextColumns()
	if err == nil && !isComplete && client.Doubt() == nil { // with a doubt, publishing fails for a better reason
		err = fmt.Errorf("%w to tell which columns are free text", roster.ErrOutOfReach)
	}
	return columns[publisher], err
}

// allTextColumns gives those of every publisher that is in reach.
func allTextColumns(client *replica.Client) ([]string, error) {
	columns, _, err := client.TextColumns()
	all := slices.Concat(slices.Collect(maps.Values(columns))...)
	slices.Sort(all)
	return slices.Compact(all), err
}
