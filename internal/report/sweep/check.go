package sweep

import (
	"fmt"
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
	n := 0
	for _, c := range o.Changes {
		if c.Verdict == v {
			n++
		}
	}
	return n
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

// Check pairs each earlier figure with the one that has its settings now. Repeats are paired in order.
func (c Comparison) Check(earlier, now []Row) Outcome {
	// A setting that only the new run records does not part the runs, but rows without it are paired first.
	now = slices.Clone(now)
	slices.SortStableFunc(now, func(a, b Row) int { return len(a) - len(b) })
	settings := slices.DeleteFunc(SettingNames(earlier), c.ignores)
	waiting := map[[2]string][]Row{}
	for _, row := range now {
		key := row.Settings().Key(settings)
		for _, name := range row.Figures() {
			waiting[[2]string{key, name}] = append(waiting[[2]string{key, name}], row)
		}
	}
	var o Outcome
	shown := Varying(earlier)
	for _, row := range earlier {
		own := row.Settings()
		for _, name := range slices.DeleteFunc(row.Figures(), c.ignores) {
			change := Change{Verdict: Missing, Figure: name, Expected: short(row[name]), Settings: own.Label(shown)}
			if key := [2]string{own.Key(settings), name}; len(waiting[key]) > 0 {
				partner := waiting[key][0]
				waiting[key] = waiting[key][1:]
				change.Verdict, change.Found = c.judge(name, row, partner), short(partner[name])
			} else if len(o.Changes) == 0 {
				change.Found = nearest(own, now, name, settings)
			}
			if o.Compared++; change.Verdict != "" {
				o.Changes = append(o.Changes, change)
			}
		}
	}
	return o
}

func (c Comparison) ignores(name string) bool { return slices.Contains(c.Ignore, name) }

func (c Comparison) judge(name string, earlier, now Row) Verdict {
	if earlier[name] == now[name] {
		return ""
	}
	f := figureNamed[name]
	was, wasNumber := earlier.Number(name)
	is, isNumber := now.Number(name)
	switch {
	case !wasNumber || !isNumber || f.better == equal:
		return Regressed
	case math.Abs(is-was) <= max(f.noise, c.Tolerance*math.Abs(was)):
		return ""
	case f.better == either:
		return Moved
	case (is > was) == (f.better == higher):
		return Improved
	default:
		return Regressed
	}
}

// nearest explains a missing figure by the row that has it, and differs in the fewest settings.
func nearest(wanted Row, rows []Row, figure string, settings []string) string {
	hint, fewest := "", math.MaxInt
	for _, row := range rows {
		own := row.Settings()
		differing := slices.DeleteFunc(slices.Clone(settings), func(name string) bool { return own[name] == wanted[name] })
		if row[figure] != "" && len(differing) > 0 && len(differing) < fewest {
			hint, fewest = fmt.Sprintf("the nearest row differs in %s", table.Abridge(differing)), len(differing)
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
