// Package labels says which group each row of a table belongs to.
package labels

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"gossipdex/internal/batch"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// Rule is Holidays, Folder or a column's name. The zero value is the column "label".
type Rule string

const (
	// Holidays puts GGGGnn.jpg in group GGGG, whose query is the image with nn = 00.
	Holidays Rule = "holidays"
	// Folder groups images by the folder in their id.
	Folder Rule = "folder"
)

// Usage describes the rules, for help.
const Usage = "which group each row is in: a column's name, folder (a photo's folder) or holidays (GGGGnn.jpg is in group GGGG)"

// FromIDs reports whether the rule needs nothing but ids.
func (r Rule) FromIDs() bool { return r == Holidays || r == Folder }

func (r Rule) column() string { return cmp.Or(string(r), table.Label) }

// Check returns an error if the rule cannot apply to t.
func (r Rule) Check(t table.Table) error {
	switch {
	case r.FromIDs() && t.Meta.IDColumn == "":
		return t.Errorf("--labels %s needs ids, and it has no id column", r)
	case !r.FromIDs() && !t.Schema.Has(r.column()):
		return t.Errorf("it has no column %q to take labels from; give --labels holidays, folder, or one of its columns (%s)",
			r.column(), table.Abridge(t.Schema.Names()))
	}
	return nil
}

// Of returns the label of each row of a batch of t, and "" for a row that is in no group.
func (r Rule) Of(t table.Table, b table.Batch) ([]string, error) {
	if err := r.Check(t); err != nil {
		return nil, err
	}
	if !r.FromIDs() {
		labels, err := b.Column(r.column()).Strings()
		return batch.Map(labels, strings.TrimSpace), err
	}
	labels, err := ingest.IDs(t, b)
	for row, id := range labels {
		labels[row], err = r.OfID(id)
		if err != nil {
			return nil, b.Errorf(row, "%w", err)
		}
	}
	return labels, err
}

// OfID applies Holidays or Folder to one id.
func (r Rule) OfID(id string) (string, error) {
	if r == Folder {
		folder, _ := path.Split(id)
		return strings.TrimSuffix(folder, "/"), nil
	}
	digits := stem(id)
	if len(digits) != 6 || strings.Trim(digits, "0123456789") != "" {
		return "", fmt.Errorf("the id %q is not a Holidays name, such as 100200.jpg", id)
	}
	return digits[:4], nil
}

// IsQuery reports whether the image is one that a benchmark searches with.
func (r Rule) IsQuery(id string) bool { return r != Holidays || strings.HasSuffix(stem(id), "00") }

func stem(id string) string {
	name := path.Base(id)
	return strings.TrimSuffix(name, path.Ext(name))
}
