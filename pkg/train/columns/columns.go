// Package columns learns a prepare.Recipe from the rows of all nodes: each number's mean and spread, and
// each category's values. Task does so exactly, and Query from noisy sums. Both end with Findings.
package columns

import (
	"fmt"
	"math"
	"slices"

	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/privacy"
)

// Scale says how numbers are brought to a common size.
type Scale string

// The scales.
const (
	None Scale = "none"
	// Standard gives a column the mean 0 and the standard deviation 1.
	Standard Scale = "standard"
	// Range makes it run from 0 to 1.
	Range Scale = "range"
)

// Scales lists them all.
var Scales = []Scale{None, Standard, Range}

// Limits on categories.
const (
	// MaxCategories is for one column, and MaxAllCategories for all together.
	MaxCategories    = 1000
	MaxAllCategories = privacy.MaxNames
	// MaxNameBytes leaves room for the column's number in a name of package privacy.
	MaxNameBytes = 1000
)

// Rules are what all nodes must agree on beforehand.
type Rules struct {
	Fields       []prepare.Field
	IsList       bool
	Scale        Scale
	FillsMissing bool
}

// Recipe makes one of final findings. Each remark tells of a column that it leaves aside, and why.
func (r Rules) Recipe(final *Findings) (recipe *prepare.Recipe, remarks []string, err error) {
	if final.count(tooMany) > 0 {
		return nil, nil, fmt.Errorf("the categories have over %d values in all; name fewer with --categories", MaxAllCategories)
	}
	recipe = &prepare.Recipe{IsList: r.IsList, FillsMissing: r.FillsMissing}
	for i, f := range final.columns {
		field := r.Fields[i]
		switch {
		case f.verdict == category:
			recipe.Columns = append(recipe.Columns, prepare.Column{Name: field.Name, Categories: f.names})
		case f.verdict == number, f.verdict == flat && r.Scale == None:
			recipe.Columns = append(recipe.Columns, r.Scale.column(field.Name, f))
		case f.verdict == unwanted:
		case r.IsList: // a list keeps its places, and this one then counts for nothing
			recipe.Columns = append(recipe.Columns, prepare.Column{Name: field.Name, Centre: f.mean, Mean: f.mean})
			remarks = append(remarks, fmt.Sprintf("leaving aside coordinate %d: %s", i+1, causes[f.verdict]))
		case field.Role == prepare.Category:
			return nil, nil, fmt.Errorf("the column %q is not a category: %s", field.Name, causes[f.verdict])
		default:
			remarks = append(remarks, fmt.Sprintf("leaving aside %q: %s", field.Name, causes[f.verdict]))
		}
	}
	if !slices.ContainsFunc(recipe.Columns, func(c prepare.Column) bool { return c.IsCategory() || c.Scale > 0 }) {
		cause := append(remarks, "it has no numbers, and --categories names those of its columns that are categories")[0]
		return nil, nil, fmt.Errorf("no column is left to learn on: %s", cause)
	}
	return recipe, remarks, nil
}

func (s Scale) column(name string, f finding) prepare.Column {
	c := prepare.Column{Name: name, Mean: f.mean}
	const farOff = 1024 // from there on, float32 would keep under four digits of the differences
	switch {
	case s == Standard:
		c.Centre, c.Scale = f.mean, f.deviation
	case s == Range:
		c.Centre, c.Scale = f.low, f.high-f.low
	case math.Abs(f.mean) > farOff*max(f.deviation, 1e-6):
		c.Centre = f.mean
	}
	const rounding = 1e-14 // values that differ by no more are one, as 0.1 + 0.2 and 0.3 are
	if c.Scale <= rounding*math.Abs(f.mean) {
		c.Scale = 1
	}
	return c
}

// Widest is a recipe with no fewer coordinates than any that the rules can lead to.
func (r Rules) Widest() *prepare.Recipe {
	recipe := &prepare.Recipe{IsList: r.IsList}
	left := MaxAllCategories
	for _, field := range r.Fields {
		c := prepare.Column{Name: field.Name, Scale: 1}
		if field.Role != prepare.Number && field.Role != prepare.IfNumber {
			c.Categories = make([]string, min(MaxCategories, left))
			left -= len(c.Categories)
		}
		recipe.Columns = append(recipe.Columns, c)
	}
	return recipe
}
