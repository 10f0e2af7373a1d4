package metrics

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gossipdex/internal/labels"
)

// Truth is a whole collection and its groups. An image is relevant to the others of its group.
type Truth struct {
	// Name is the file that it came from.
	Name   string
	rule   labels.Rule
	ids    []string
	labels map[string]string
	sizes  map[string]int
}

// NewTruth pairs each id with its label. An id with the label "" is relevant to nothing.
func NewTruth(name string, rule labels.Rule, ids, groups []string) *Truth {
	t := &Truth{Name: name, rule: rule, ids: ids, labels: make(map[string]string, len(ids)), sizes: map[string]int{}}
	for i, id := range ids {
		if _, seen := t.labels[id]; !seen && groups[i] != "" {
			t.sizes[groups[i]]++
		}
		t.labels[id] = groups[i]
	}
	return t
}

// relevant returns a query's label and how many other images have it. The query may come from
// outside the collection, if its id tells its group.
func (t *Truth) relevant(query string) (label string, others int, err error) {
	label, member := t.labels[query]
	switch {
	case member:
		return label, max(0, t.sizes[label]-1), nil
	case t.rule.FromIDs():
		label, err = t.rule.OfID(query)
		return label, t.sizes[label], err
	default:
		return "", 0, fmt.Errorf("the query %q is not in %s", query, t.Name)
	}
}

// isQuery reports whether an image is searched with, and has something to find.
func (t *Truth) isQuery(id string) bool {
	_, others, _ := t.relevant(id)
	return t.rule.IsQuery(id) && others > 0
}

// Ranking is the answer to one query.
type Ranking struct {
	Query string
	IDs   []string
	// Ranks holds the place of each id, from 0, where some were left out. Otherwise it is nil.
	Ranks []int
}

// Retrieval adds up the quality of rankings.
type Retrieval struct {
	truth *Truth
	// k is the depth of precision_at_k.
	k            int
	ap, atK      []float64
	queries      []string
	alreadyAsked map[string]bool
}

// NewRetrieval starts with no rankings.
func NewRetrieval(truth *Truth, k int) *Retrieval {
	return &Retrieval{truth: truth, k: k, alreadyAsked: map[string]bool{}}
}

// Add scores a ranking, unless its query is not one of the benchmark's or has nothing to find.
// The query is dropped from its own ranking.
func (r *Retrieval) Add(ranking Ranking) error {
	label, relevant, err := r.truth.relevant(ranking.Query)
	if err != nil || !r.truth.isQuery(ranking.Query) {
		return err
	}
	if r.alreadyAsked[ranking.Query] {
		return fmt.Errorf("the query %q stands twice", ranking.Query)
	}
	r.alreadyAsked[ranking.Query] = true
	var hits []int
	found, dropped := map[string]bool{}, 0
	for rank, id := range ranking.IDs {
		if ranking.Ranks != nil {
			rank = ranking.Ranks[rank]
		}
		switch group, known := r.truth.labels[id]; {
		case id == ranking.Query:
			dropped = 1
		case !known:
			return fmt.Errorf("the match %q is not in %s", id, r.truth.Name)
		case group == label && found[id]:
			return fmt.Errorf("the match %q stands twice for the query %q", id, ranking.Query)
		case group == label:
			hits, found[id] = append(hits, rank-dropped), true
		}
	}
	early, _ := slices.BinarySearch(hits, r.k)
	r.queries = append(r.queries, ranking.Query)
	r.ap, r.atK = append(r.ap, averagePrecision(hits, relevant)), append(r.atK, float64(early)/float64(r.k))
	return nil
}

// Unasked counts the collection's queries that had no ranking.
func (r *Retrieval) Unasked() int {
	n := 0
	for _, id := range r.truth.ids {
		if r.truth.isQuery(id) && !r.alreadyAsked[id] {
			n++
		}
	}
	return n
}

// Figures gives the means over the queries.
func (r *Retrieval) Figures() (Figures, error) {
	if len(r.ap) == 0 {
		return nil, errors.New("no query has another image in its group, so there is nothing to find; check --labels")
	}
	return Figures{{"map", mean(r.ap)}, {"queries", len(r.ap)}, {"precision_at_k", mean(r.atK)}, {"precision_k", r.k}}, nil
}

// SpreadOverNodes is the standard deviation, across nodes, of the mAP of each node's queries.
func (r *Retrieval) SpreadOverNodes(ids []string, nodes []uint32) float64 {
	nodeOf := make(map[string]uint32, len(ids))
	for i, id := range ids {
		nodeOf[id] = nodes[i]
	}
	byNode := map[uint32][]float64{}
	for i, query := range r.queries {
		byNode[nodeOf[query]] = append(byNode[nodeOf[query]], r.ap[i])
	}
	var means []float64
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		means = append(means, mean(byNode[node]))
	}
	return standardDeviation(means)
}
