package sweep

import (
	"math"
	"slices"
	"strconv"

	"gossipdex/pkg/table"
)

// Verdict says how a figure differs from what was expected.
type Verdict string

// The verdicts. The first two fail a check.
const (
	Regressed Verdict = "regressed"
	Missing   Verdict = "missing"
	Improved  Verdict = "improved"
	Moved     Verdict = "moved"
)

// Change is one figure that is not as expected.
type Change struct {
	Verdict                           Verdict
	Figure, Expected, Found, Settings string
}

// Outcome is the result of a check.
type Outcome struct {
	Compared int
	Changes  []Change
}

// Count is the number of changes with a verdict.
func (o Outcome) Count(v Verdict) int {
	return len(Filter(o.Changes, func(c Change) bool { return c.Verdict == v }))
}

// Table has a row for each change.
func (o Outcome) Table() table.Table {
	column := func(name string, cell func(Change) string) table.Column {
		cells := make([]string, len(o.Changes))
		for i, c := range o.Changes {
			cells[i] = cell(c)
		}
		return table.NewStrings(name, cells)
	}
	return table.Of(table.Meta{}, table.NewBatch(
		column("verdict", func(c Change) string { return string(c.Verdict) }),
		column("figure", func(c Change) string { return c.Figure }),
		column("expected", func(c Change) string { return c.Expected }),
		column("found", func(c Change) string { return c.Found }),
		column("settings", func(c Change) string { return c.Settings })))
}

// Comparison says how a run is compared with an earlier one.
type Comparison struct {
	// Tolerance is the share of its earlier value by which a figure may move unnoticed.
	Tolerance float64
	// Ignore names figures that are not compared, and settings that need not match.
	Ignore []string
}

// Compare pairs each earlier figure with the one that has its settings now. Repeats are paired in order.
func (c Catalogue) Compare(earlier, now []Row, how Comparison) Outcome {
	// A setting that only the new run records does not part the runs, but rows without it are paired first.
	now = slices.Clone(now)
	slices.SortStableFunc(now, func(a, b Row) int { return len(a) - len(b) })
	settings := c.SettingNames(earlier, how.Ignore...)
	type measurement struct{ settings, figure string }
	unpaired := map[measurement][]Row{}
	for _, row := range now {
		key := c.Settings(row).Key(settings)
		for _, name := range c.Figures(row) {
			m := measurement{key, name}
			unpaired[m] = append(unpaired[m], row)
		}
	}
	var o Outcome
	shown := c.varying(earlier)
	for _, row := range earlier {
		own := c.Settings(row)
		for _, name := range slices.DeleteFunc(c.Figures(row), how.ignores) {
			change := Change{Verdict: Missing, Figure: name, Expected: short(row[name]), Settings: own.Label(shown)}
			m := measurement{own.Key(settings), name}
			if len(unpaired[m]) > 0 {
				partner := unpaired[m][0]
				unpaired[m] = unpaired[m][1:]
				change.Verdict = how.judge(c.Find(row, name), row, partner)
				change.Found = short(partner[name])
			} else if len(o.Changes) == 0 {
				change.Found = c.nearest(own, now, name, settings)
			}
			o.Compared++
			if change.Verdict != "" {
				o.Changes = append(o.Changes, change)
			}
		}
	}
	return o
}

func (c Comparison) ignores(name string) bool { return slices.Contains(c.Ignore, name) }

func (c Comparison) judge(f Figure, earlier, now Row) Verdict {
	if earlier[f.Name] == now[f.Name] {
		return ""
	}
	was, wasNumber := earlier.Number(f.Name)
	is, isNumber := now.Number(f.Name)
	switch {
	case !wasNumber || !isNumber || f.Better == Equal:
		return Regressed
	case math.Abs(is-was) <= max(f.Noise, c.Tolerance*math.Abs(was)):
		return ""
	case f.Better == Either:
		return Moved
	case (is > was) == (f.Better == Higher):
		return Improved
	default:
		return Regressed
	}
}

// nearest explains a missing figure by the row that has it, and differs in the fewest settings.
func (c Catalogue) nearest(wanted Row, rows []Row, figure string, settings []string) string {
	hint, fewest := "", math.MaxInt
	for _, row := range rows {
		own := c.Settings(row)
		differing := Filter(settings, func(name string) bool { return own[name] != wanted[name] })
		if row[figure] != "" && len(differing) > 0 && len(differing) < fewest {
			hint = "the nearest row differs in " + table.Abridge(differing)
			fewest = len(differing)
		}
	}
	return hint
}

// short keeps seven digits of a fraction.
func short(cell string) string {
	if x, err := strconv.ParseFloat(cell, 64); err == nil && x != math.Trunc(x) {
		return strconv.FormatFloat(x, 'g', 7, 64)
	}
	return cell
}
