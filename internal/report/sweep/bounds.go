package sweep

import (
	"maps"
	"math"

	"gossipdex/pkg/table"
)

// Bound is a range that a figure must keep in every row that has some settings.
type Bound struct {
	Figure   string
	Min, Max float64
	Where    Row
}

// IsBounds tells a table of bounds from one of figures.
func IsBounds(t table.Table) bool { return t.Schema.Has("figure") }

// ReadBounds reads the columns figure, min and max. Any other but note selects rows.
func ReadBounds(t table.Table) ([]Bound, error) {
	rows, err := Rows(t)
	if err != nil {
		return nil, err
	}
	bounds := make([]Bound, len(rows))
	for i, row := range rows {
		b := Bound{Figure: row["figure"], Min: math.Inf(-1), Max: math.Inf(1), Where: maps.Clone(row)}
		for _, name := range []string{"figure", "min", "max", "note"} {
			delete(b.Where, name)
		}
		low, hasLow := row.Number("min")
		high, hasHigh := row.Number("max")
		if hasLow {
			b.Min = low
		}
		if hasHigh {
			b.Max = high
		}
		switch {
		case b.Figure == "":
			return nil, t.Errorf("bound %d names no figure", i+1)
		case !hasLow && row["min"] != "" || !hasHigh && row["max"] != "":
			return nil, t.Errorf("bound %d: its min or max is not a number", i+1)
		case !hasLow && !hasHigh:
			return nil, t.Errorf("bound %d has neither min nor max", i+1)
		case b.Min > b.Max:
			return nil, t.Errorf("bound %d: its min is above its max", i+1)
		}
		bounds[i] = b
	}
	return bounds, nil
}

func (b Bound) String() string {
	switch {
	case math.IsInf(b.Max, 1):
		return "at least " + FormatNumber(b.Min)
	case math.IsInf(b.Min, -1):
		return "at most " + FormatNumber(b.Max)
	default:
		return FormatNumber(b.Min) + " to " + FormatNumber(b.Max)
	}
}

// CheckBounds finds the figures that are out of bounds, and the bounds that no row has a figure for.
func (c Catalogue) CheckBounds(bounds []Bound, rows []Row) Outcome {
	var o Outcome
	for _, b := range bounds {
		selected := Filter(rows, func(row Row) bool { return row[b.Figure] != "" && row.Has(b.Where) })
		if len(selected) == 0 {
			o.Changes = append(o.Changes, Change{Missing, b.Figure, b.String(), "", b.Where.Label(b.Where.Names())})
		}
		o.Compared += max(1, len(selected))
		shown := append(b.Where.Names(), c.varying(selected)...)
		for _, row := range selected {
			if x, ok := row.Number(b.Figure); !ok || x < b.Min || x > b.Max {
				o.Changes = append(o.Changes, Change{Regressed, b.Figure, b.String(), short(row[b.Figure]), row.Label(shown)})
			}
		}
	}
	return o
}
