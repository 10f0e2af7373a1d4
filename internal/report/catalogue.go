package report

import (
	"gossipdex/internal/labels"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Catalogue is the labels and tags of ids. Its zero value knows none.
type Catalogue struct {
	// Rule, if it needs only ids, labels them all. Otherwise it names a column of what Read is given.
	Rule   labels.Rule
	labels map[string]string
	tags   map[string][]string
}

// Read takes the labels and keywords of a table. It need have no labels unless Rule names them.
func (c *Catalogue) Read(t table.Table) (err error) {
	if t, err = ingest.WithIDs(t); err != nil {
		return err
	}
	c.labels, c.tags = map[string]string{}, map[string][]string{}
	for b, err := range t.Batches {
		if err == nil {
			err = c.readBatch(t, b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalogue) readBatch(t table.Table, b table.Batch) error {
	ids, err := ingest.IDs(t, b)
	groups, tags := make([]string, len(ids)), make([][]string, len(ids))
	if err == nil && (c.Rule != "" || b.Has(table.Label)) {
		groups, err = c.Rule.Of(t, b)
	}
	if err == nil && b.Has(table.Keywords) {
		tags, err = b.Column(table.Keywords).StringLists()
	}
	if err != nil {
		return err
	}
	for row, id := range ids {
		c.labels[id], c.tags[id] = groups[row], tags[row]
	}
	return nil
}

func (c *Catalogue) label(id string) string {
	if !c.Rule.FromIDs() {
		return c.labels[id]
	}
	label, _ := c.Rule.OfID(id) // a name that the rule does not cover is in no group
	return label
}
