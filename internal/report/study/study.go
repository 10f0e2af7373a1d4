package study

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/sweep"
)

// Study is the contents of a report.
type Study struct {
	Title string
	// Data says what was measured on, and Standing how that relates to a paper's data.
	Data     Table
	Standing string
	Sections []Section
}

// New arranges the inputs. A layout without sections gets the usual ones.
func New(in *Inputs, l Layout) (Study, error) {
	rows, drawsPlane := in.rows(), len(in.plane.sample)+len(in.plane.codebooks) > 0
	if len(rows) == 0 && len(in.described) == 0 && !drawsPlane {
		return Study{}, errors.New("there are no figures to report")
	}
	if len(l.Sections) == 0 {
		if l.Sections = usualPlans(rows); drawsPlane {
			l.Sections = append(l.Sections, Plan{Title: "Data and words", Codebooks: true})
		}
	}
	s := Study{Title: cmp.Or(l.Title, "Figures"), Data: dataTable(in.described, rows)}
	onPaperData := l.Paper != nil && l.Paper.isAllOf(in.described)
	switch {
	case onPaperData:
		s.Standing = "This is the paper's data, so its figures can be compared with ours: " + l.Paper.Name + "."
	case l.Paper != nil:
		s.Standing = "This is not the paper's data, so its figures cannot be compared with ours. It used " + l.Paper.Name + "."
	case len(in.described) == 0:
		s.Standing = "The figures do not name their data. To record it, add those of: evaluate describe --tag dataset=NAME DATA"
	}
	for _, plan := range l.Sections {
		if plan.Codebooks {
			s.Sections = append(s.Sections, in.plane.section(plan))
		} else {
			s.Sections = append(s.Sections, plan.section(l.Names, rows, onPaperData))
		}
	}
	return s, nil
}

// Charts lists those of all sections, to be shown without the page.
func (s Study) Charts() []chart.Chart {
	var all []chart.Chart
	for _, section := range s.Sections {
		for _, c := range section.Charts {
			all = append(all, c.Under(section.Title))
		}
	}
	return all
}

func (p PaperData) isAllOf(described []sweep.Row) bool {
	return len(p.Describe) > 0 && len(described) > 0 && !slices.ContainsFunc(described, func(row sweep.Row) bool { return !row.Has(sweep.Row(p.Describe)) })
}

func (p Plan) section(n names, rows []sweep.Row, onPaperData bool) Section {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row sweep.Row) bool { return !p.selects(row) })
	for i, row := range rows {
		if slices.ContainsFunc(p.Levels, func(level cells) bool { return row.Has(sweep.Row(level)) }) {
			rows[i] = maps.Clone(row)
			delete(rows[i], p.X)
		}
	}
	if p.Least != nil {
		rows = p.Least.rows(rows)
	}
	var published []sweep.Row
	for _, row := range p.Published {
		published = append(published, sweep.Row(maps.Clone(row)))
		published[len(published)-1]["source"] = "published"
	}
	if onPaperData && len(published) > 0 {
		p.Lines = slices.Concat([]string{"source"}, p.Lines)
		return arrange(p, n, append(rows, published...)).section()
	}
	s := arrange(p, n, rows).section()
	if theirs := arrange(p, n, published); len(theirs.rows) > 0 {
		s.Published = theirs.tables()
	}
	return s
}

// dataTable shows the descriptions of the data, or else what little the figures say of it.
func dataTable(described, rows []sweep.Row) Table {
	if len(described) > 0 {
		rows = described
	}
	columns := []string{"dataset", "data", "descriptions", "descriptor", "kind", "rows", "vectors", "dim", "documents", "queries"}
	columns = slices.DeleteFunc(columns, func(name string) bool { return sweep.Values(rows, name) == nil })
	t := Table{Header: columns, Keys: len(columns)}
	groups := sweep.Group(rows, columns)
	for _, group := range groups {
		if group[0].Label(columns) == "" || slices.ContainsFunc(groups, func(other []sweep.Row) bool { return adds(other[0], group[0], columns) }) {
			continue
		}
		var cells []string
		for _, name := range columns {
			if x, isNumber := group[0].Number(name); isNumber && name != "dataset" {
				cells = append(cells, rounded(x, 4))
			} else {
				cells = append(cells, group[0][name])
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
