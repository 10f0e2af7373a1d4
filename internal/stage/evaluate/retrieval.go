package evaluate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/ingest"
)

// ranking is the answer to one query.
type ranking struct {
	query string
	ids   []string
	// ranks holds the place of each id, from 0, where some were left out. Otherwise it is nil.
	ranks []int
}

// retrieval adds up the quality of rankings.
type retrieval struct {
	truth *groundTruth
	// k is the depth of precision_at_k.
	k int
	// ap and atK hold the average precision and the precision at k of each of the queries.
	queries []string
	ap, atK []float64
	asked   map[string]bool
}

// add scores a ranking, unless its query is not one of the benchmark's or has nothing to find.
// The query is dropped from its own ranking.
func (r *retrieval) add(answer ranking) error {
	label, relevant, err := r.truth.relevant(answer.query)
	if err != nil || !r.truth.isQuery(answer.query) {
		return err
	}
	if r.asked[answer.query] {
		return fmt.Errorf("the query %q stands twice", answer.query)
	}
	r.asked[answer.query] = true
	var hits []int
	found, dropped := map[string]bool{}, 0
	for rank, id := range answer.ids {
		if answer.ranks != nil {
			rank = answer.ranks[rank]
		}
		switch group, known := r.truth.labels[id]; {
		case id == answer.query:
			dropped = 1
		case !known:
			return fmt.Errorf("the match %q is not in %s", id, r.truth.name)
		case group == label && found[id]:
			return fmt.Errorf("the match %q stands twice for the query %q", id, answer.query)
		case group == label:
			hits = append(hits, rank-dropped)
			found[id] = true
		}
	}
	early, _ := slices.BinarySearch(hits, r.k)
	r.queries = append(r.queries, answer.query)
	r.ap = append(r.ap, averagePrecision(hits, relevant))
	r.atK = append(r.atK, float64(early)/float64(r.k))
	return nil
}

// averagePrecision is that of the Holidays benchmark: the area under the precision-recall curve,
// by trapezoids. ranks holds the places, from 0 and in order, of the relevant items that were
// found; relevant counts those in the whole collection.
func averagePrecision(ranks []int, relevant int) float64 {
	area := 0.0
	for i, rank := range ranks {
		before := 1.0
		if rank > 0 {
			before = float64(i) / float64(rank)
		}
		after := float64(i+1) / float64(rank+1)
		area += (before + after) / 2
	}
	return area / float64(relevant)
}

// unasked counts the collection's queries that had no ranking.
func (r *retrieval) unasked() int {
	n := 0
	for _, id := range r.truth.ids {
		if r.truth.isQuery(id) && !r.asked[id] {
			n++
		}
	}
	return n
}

// addRankings scores a table of results, or a result file of the Holidays benchmark.
func (r *retrieval) addRankings(s Source) error {
	if s.Text != nil {
		return files.WithPath(s.Name, ingest.Lines(s.Text, r.addDatLine))
	}
	for b, err := range s.Batches {
		if err != nil {
			return err
		}
		queries, err := b.Column(fcquery.Query).Strings()
		if err != nil {
			return err
		}
		matches, err := b.Column(fcquery.IDs).StringLists()
		if err != nil {
			return err
		}
		for row, query := range queries {
			if err := r.add(ranking{query: query, ids: matches[row]}); err != nil {
				return b.Errorf(row, "%w", err)
			}
		}
	}
	return nil
}

// addDatLine scores "query rank name rank name …", whose pairs may come in any order.
func (r *retrieval) addDatLine(_ int, line string) error {
	fields := strings.Fields(line)
	if len(fields) == 0 {
		return nil
	}
	if len(fields)%2 == 0 {
		return errors.New("it is cut short, or not a query followed by ranks and names")
	}
	idAt := make(map[int]string, len(fields)/2)
	for pair := range slices.Chunk(fields[1:], 2) {
		rank, err := strconv.ParseUint(pair[0], 10, 31)
		if err != nil {
			return fmt.Errorf("%q is not a rank", pair[0])
		}
		if idAt[int(rank)] != "" {
			return fmt.Errorf("the rank %d stands twice", rank)
		}
		idAt[int(rank)] = pair[1]
	}
	answer := ranking{query: fields[0], ranks: slices.Sorted(maps.Keys(idAt))}
	for _, rank := range answer.ranks {
		answer.ids = append(answer.ids, idAt[rank])
	}
	return r.add(answer)
}
