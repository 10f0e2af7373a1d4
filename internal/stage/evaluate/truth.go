package evaluate

import (
	"fmt"
	"io"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/internal/labels"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Source is a table, or else plain text beside a table that has only its name.
type Source struct {
	table.Table
	Text io.Reader
}

// groundTruth is a whole collection and its groups. An image is relevant to the others of its group.
type groundTruth struct {
	// name is the file that it came from.
	name   string
	rule   labels.Rule
	ids    []string
	labels map[string]string
	sizes  map[string]int
}

func newGroundTruth(name string, rule labels.Rule) *groundTruth {
	return &groundTruth{name: name, rule: rule, labels: map[string]string{}, sizes: map[string]int{}}
}

// add takes in an image. One with the label "" is relevant to nothing.
func (g *groundTruth) add(id, label string) {
	if _, seen := g.labels[id]; !seen && label != "" {
		g.sizes[label]++
	}
	g.labels[id] = label
	g.ids = append(g.ids, id)
}

// addBatch takes in some rows of t, which have the given ids.
func (g *groundTruth) addBatch(t table.Table, b table.Batch, ids []string) error {
	groups, err := g.rule.Of(t, b)
	if err != nil {
		return err
	}
	for row, id := range ids {
		g.add(id, groups[row])
	}
	return nil
}

// read takes in a table, or a list of ids, one a line.
func (g *groundTruth) read(s Source) error {
	if s.Text == nil {
		return eachBatch(s.Table, g.addBatch)
	}
	if !g.rule.FromIDs() {
		return s.Errorf("a list of names has no labels; give --labels holidays or --labels folder")
	}
	return files.WithPath(s.Name, ingest.Lines(s.Text, func(_ int, line string) error {
		id := strings.TrimSpace(line)
		if id == "" {
			return nil
		}
		label, err := g.rule.OfID(id)
		g.add(id, label)
		return err
	}))
}

// eachBatch visits the batches of a table with their ids, which are row numbers if it has none.
func eachBatch(t table.Table, visit func(t table.Table, b table.Batch, ids []string) error) error {
	t, err := ingest.WithIDs(t)
	if err != nil {
		return err
	}
	for b, err := range t.Batches {
		if err != nil {
			return err
		}
		ids, err := ingest.IDs(t, b)
		if err != nil {
			return err
		}
		if err := visit(t, b, ids); err != nil {
			return err
		}
	}
	return nil
}

// relevant returns a query's label and how many other images have it. The query may come from
// outside the collection, if its id tells its group.
func (g *groundTruth) relevant(query string) (label string, others int, err error) {
	label, member := g.labels[query]
	switch {
	case member:
		return label, max(0, g.sizes[label]-1), nil
	case g.rule.FromIDs():
		label, err = g.rule.OfID(query)
		return label, g.sizes[label], err
	default:
		return "", 0, fmt.Errorf("the query %q is not in %s", query, g.name)
	}
}

// label is "" for an id that is in no group, or that neither the collection nor the rule knows.
func (g *groundTruth) label(id string) string {
	label, _, _ := g.relevant(id)
	return label
}

// isQuery reports whether an image is searched with, and has something to find.
func (g *groundTruth) isQuery(id string) bool {
	_, others, _ := g.relevant(id)
	return g.rule.IsQuery(id) && others > 0
}
