package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gossipdex/internal/collection"
	"gossipdex/internal/labels"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// TruthOfSignatures takes a collection as its own truth.
func TruthOfSignatures(c *collection.Collection, rule labels.Rule) (*Truth, error) {
	groups, err := rule.Of(c.Table, c.Rows)
	if err != nil {
		return nil, err
	}
	return NewTruth(c.Table.Name, rule, c.IDs, groups), nil
}

// TruthOfTable reads the ids and labels of any table.
func TruthOfTable(t table.Table, rule labels.Rule) (*Truth, error) {
	t, err := ingest.WithIDs(t)
	if err != nil {
		return nil, err
	}
	var ids, groups []string
	for b, err := range t.Batches {
		if err != nil {
			return nil, err
		}
		moreIDs, err := ingest.IDs(t, b)
		if err != nil {
			return nil, err
		}
		moreGroups, err := rule.Of(t, b)
		if err != nil {
			return nil, err
		}
		ids, groups = append(ids, moreIDs...), append(groups, moreGroups...)
	}
	return NewTruth(t.Name, rule, ids, groups), nil
}

// TruthOfNames reads a list of ids, one a line.
func TruthOfNames(name string, in io.Reader, rule labels.Rule) (*Truth, error) {
	if !rule.FromIDs() {
		return nil, fmt.Errorf("%s: a list of names has no labels; give --labels holidays or --labels folder", name)
	}
	var ids, groups []string
	err := ingest.Lines(in, func(_ int, id string) error {
		if id = strings.TrimSpace(id); id == "" {
			return nil
		}
		group, err := rule.OfID(id)
		ids, groups = append(ids, id), append(groups, group)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return NewTruth(name, rule, ids, groups), nil
}

// AddSignatures ranks the whole collection for each of its queries.
func (r *Retrieval) AddSignatures(c *collection.Collection, metric search.Metric) error {
	isQuery := func(row int) bool { return r.truth.isQuery(c.IDs[row]) }
	for query, matches := range c.SearchRows(c, isQuery, search.Options{Metric: metric}) {
		ids := make([]string, len(matches))
		for rank, match := range matches {
			ids[rank] = c.IDs[match.Row]
		}
		if err := r.Add(Ranking{Query: c.IDs[query], IDs: ids}); err != nil {
			return c.Table.Errorf("%w", err)
		}
	}
	return nil
}

// IsResults reports whether t has the columns that AddResults reads.
func IsResults(t table.Table) bool { return t.Schema.Has("query") && t.Schema.Has("ids") }

// AddResults scores a table of results.
func (r *Retrieval) AddResults(t table.Table) error {
	for b, err := range t.Batches {
		if err != nil {
			return err
		}
		queries, err := b.Column("query").Strings()
		if err != nil {
			return err
		}
		matches, err := b.Column("ids").StringLists()
		if err != nil {
			return err
		}
		for row, query := range queries {
			if err := r.Add(Ranking{Query: query, IDs: matches[row]}); err != nil {
				return b.Errorf(row, "%w", err)
			}
		}
	}
	return nil
}

// AddDat scores a result file of the Holidays benchmark, whose lines are "query rank name rank name …".
func (r *Retrieval) AddDat(name string, in io.Reader) error {
	err := ingest.Lines(in, func(_ int, line string) error {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			return nil
		}
		ranking, err := parseDatLine(fields)
		if err != nil {
			return err
		}
		return r.Add(ranking)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func parseDatLine(fields []string) (Ranking, error) {
	if len(fields)%2 == 0 {
		return Ranking{}, errors.New("it is cut short, or not a query followed by ranks and names")
	}
	type entry struct {
		rank int
		id   string
	}
	var entries []entry
	for pair := range slices.Chunk(fields[1:], 2) {
		rank, err := strconv.ParseUint(pair[0], 10, 31)
		if err != nil {
			return Ranking{}, fmt.Errorf("%q is not a rank", pair[0])
		}
		entries = append(entries, entry{int(rank), pair[1]})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	ranking := Ranking{Query: fields[0]}
	for i, e := range entries {
		if i > 0 && e.rank == entries[i-1].rank {
			return Ranking{}, fmt.Errorf("the rank %d stands twice", e.rank)
		}
		ranking.IDs, ranking.Ranks = append(ranking.IDs, e.id), append(ranking.Ranks, e.rank)
	}
	return ranking, nil
}
