// Package prepare turns the rows of a mixed table into vectors: it scales numbers, fills in missing
// ones, and gives each category a coordinate of its own (one-hot encoding).
//
// Package ingest reads the Rows, and package columns learns the Recipe from all nodes' rows.
package prepare

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/floats/scalar"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/vec"
)

// Missing is the category of a cell without a value.
const Missing = "?"

// Recipe says how a row becomes a vector. It is never changed once made.
type Recipe struct {
	Columns []Column `json:"columns"`
	// IsList says that the columns have no names, and are the coordinates of a list.
	IsList bool `json:"list,omitempty"`
	// FillsMissing lets a column's mean stand in for a missing number.
	FillsMissing bool `json:"fills_missing,omitempty"`
}

// Column is the part of a Recipe for one column of numbers or of categories.
type Column struct {
	Name string `json:"name"`
	// Categories each have a coordinate, which is 1 in their rows. Any other value leaves them all 0.
	Categories []string `json:"categories,omitempty"`
	// A number x becomes (x − Centre) / Scale, or 0 if there is no Scale.
	Centre float64 `json:"centre,omitempty"`
	Scale  float64 `json:"scale,omitempty"`
	Mean   float64 `json:"mean,omitempty"`
}

// IsCategory reports whether the column holds categories, rather than numbers.
func (c *Column) IsCategory() bool { return len(c.Categories) > 0 }

// Width is how many coordinates the column has.
func (c *Column) Width() int { return max(1, len(c.Categories)) }

// Dim is the dimension of the vectors.
func (r *Recipe) Dim() (dim int) {
	for _, c := range r.Columns {
		dim += c.Width()
	}
	return dim
}

// Coordinates names each one: age for a number, and sex=Female for a category.
func (r *Recipe) Coordinates() (names []string) {
	for _, c := range r.Columns {
		if !c.IsCategory() {
			names = append(names, c.Name)
		}
		for _, category := range c.Categories {
			names = append(names, c.Name+"="+category)
		}
	}
	return names
}

// Fields says how to read the rows that the recipe takes.
func (r *Recipe) Fields() []Field {
	fields := make([]Field, len(r.Columns))
	for i, c := range r.Columns {
		fields[i] = Field{c.Name, Number}
		if c.IsCategory() {
			fields[i].Role = Category
		}
	}
	return fields
}

// Marshal gives the recipe as JSON.
func (r *Recipe) Marshal() []byte {
	text, _ := json.Marshal(r) // its numbers are finite
	return text
}

// Fingerprint tells the vectors of this recipe from those of any other.
func (r *Recipe) Fingerprint() string { return fmt.Sprintf("%016x", xxh3.Hash(r.Marshal())) }

// UnmarshalJSON refuses a recipe that could not be followed.
func (r *Recipe) UnmarshalJSON(text []byte) error {
	type plain Recipe
	if err := json.Unmarshal(text, (*plain)(r)); err != nil {
		return err
	}
	if len(r.Columns) == 0 {
		return errors.New("the preparation has no columns")
	}
	return nil
}

// MissingAdvice says what to do about a missing number.
const MissingAdvice = "a model that is trained with --missing mean fills such cells"

// Fault is a cell that a recipe cannot take.
type Fault struct {
	Column string
	Row    int
	Cause  string
}

// CheckNumbers is Check before there is a recipe, for a column that may turn out to be a number.
func CheckNumbers(name string, cells Cells, fillsMissing bool) *Fault {
	return (&Column{Name: name}).check(cells, fillsMissing)
}

// Check returns the first cell that Apply would have to guess, or nil. The rows must have the recipe's columns.
func (r *Recipe) Check(rows Rows) *Fault {
	faults := make([]*Fault, len(r.Columns))
	parallel.For(len(faults), func(_, i int) {
		if c := r.Columns[i]; !c.IsCategory() {
			faults[i] = c.check(rows[c.Name], r.FillsMissing)
		}
	})
	return cmp.Or(faults...)
}

func (c *Column) check(cells Cells, fillsMissing bool) *Fault {
	reach := cmp.Or(vec.MaxMagnitude*c.Scale, math.MaxFloat64)
	isFaulty := func(x float64) bool { return !(math.Abs(x-c.Centre) <= reach || math.IsNaN(x) && fillsMissing) }
	if !slices.ContainsFunc(cells.Values, isFaulty) {
		return nil
	}
	for row, x := range cells.Numbers() {
		switch {
		case !isFaulty(x):
		case math.IsNaN(x):
			return &Fault{c.Name, row, "has no value; " + MissingAdvice}
		case math.IsInf(x, 0):
			return &Fault{c.Name, row, "holds " + cells.noNumber(row) + "; --categories names the columns of codes"}
		default:
			return &Fault{c.Name, row, fmt.Sprintf("holds %g, which gives a coordinate past the limit of ±%g", x, vec.MaxMagnitude)}
		}
	}
	return nil
}

// noNumber describes a cell that is none, by its text if that was kept.
func (c Cells) noNumber(row int) string {
	if c.Codes == nil || c.Names[c.Codes.At(row)] == "" {
		return "a value that is no finite number"
	}
	return fmt.Sprintf("%.40q, which is not a plain number", c.Names[c.Codes.At(row)])
}

func (c *Column) scaled(x float64) float64 {
	if c.Scale == 0 {
		return 0
	}
	return (x - c.Centre) / c.Scale
}

// Unscaled is the number, in the table's own units, that a coordinate stands for. It has no more digits than the coordinate knows.
func (c *Column) Unscaled(coordinate float32) float64 {
	const digits = 6
	value := c.Centre + c.Scale*float64(coordinate)
	if c.Scale == 0 {
		return value
	}
	return scalar.Round(value, digits-int(math.Ceil(math.Log10(c.Scale))))
}

// Unseen yields each category in which at least some share of the rows have a value that the recipe lacks, with their share.
func (r *Recipe) Unseen(least float64, pieces ...Rows) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for _, c := range r.Columns {
			if !c.IsCategory() {
				continue
			}
			counts, all, seen := map[string]int{}, 0, 0
			for _, rows := range pieces {
				rows[c.Name].Count(counts)
				all += rows.Len()
			}
			for _, name := range c.Categories {
				seen += counts[name]
			}
			if share := 1 - float64(seen)/float64(all); share >= least && !yield(c.Name, share) {
				return
			}
		}
	}
}
