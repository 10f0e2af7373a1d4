package peer

import (
	"fmt"
	"maps"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/p2p/index"
	"gossipdex/internal/replica"
	"gossipdex/internal/replica/roster"
)

// EarlierTextColumns gives the columns of free text that a publisher last named.
func EarlierTextColumns(client *index.Client, publisher string) ([]string, error) {
	columns, isComplete, err := client.TextColumns()
	if err == nil && !isComplete && client.Doubt() == nil { // with a doubt, publishing fails for a better reason
		err = fmt.Errorf("%w to tell which columns are free text", roster.ErrOutOfReach)
	}
	return columns[publisher], err
}

// allTextColumns gives those of every publisher that is in reach.
func allTextColumns(client *replica.Client) ([]string, error) {
	columns, _, err := client.TextColumns()
	return batch.SortedSet(slices.Collect(maps.Values(columns))...), err
}
