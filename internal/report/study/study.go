// Package study arranges the figures of a sweep into sections of charts and tables, by a Layout.
package study

import (
	"cmp"
	"maps"
	"slices"

	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/table"
)

// Study is the contents of a report.
type Study struct {
	Title string
	// Data says what was measured on, and DataNote how that relates to a paper's data.
	Data     Table
	DataNote string
	Sections []Section
}

// New arranges figures, traces, profiles, codebooks and the vectors to draw under those. There must be at least
// one table. A layout without sections gets the default ones.
func New(tables []table.Table, figures sweep.Catalogue, l Layout) (Study, error) {
	in := inputs{figures: figures}
	for _, t := range tables {
		if err := in.add(t); err != nil {
			return Study{}, err
		}
	}
	rows := in.rows()
	hasScatter := len(in.scatter.sample)+len(in.scatter.codebooks) > 0
	if len(rows) == 0 && len(in.described) == 0 && len(in.heatMaps) == 0 && !hasScatter {
		return Study{}, tables[0].Errorf("there are no figures to report")
	}
	if len(l.Sections) == 0 {
		l.Sections = defaultPlans(figures, rows)
		if len(in.heatMaps) > 0 {
			l.Sections = append(l.Sections, Plan{Title: "What the clusters are like", Profiles: true})
		}
		if hasScatter {
			l.Sections = append(l.Sections, Plan{Title: "Data and words", Codebooks: true})
		}
	}
	s := Study{Title: cmp.Or(l.Title, "Figures"), Data: dataTable(in.described, rows)}
	onPaperData := l.Paper != nil && l.Paper.isAllOf(in.described)
	switch {
	case onPaperData:
		s.DataNote = "This is the paper's data, so its figures can be compared with ours: " + l.Paper.Name + "."
	case l.Paper != nil:
		s.DataNote = "This is not the paper's data, so its figures cannot be compared with ours. It used " + l.Paper.Name + "."
	case len(in.described) == 0 && len(sweep.Values(rows, "dataset")) == 0:
		s.DataNote = "The figures do not name their data. To record it, add those of: evaluate describe --tag dataset=NAME DATA"
	}
	for _, plan := range l.Sections {
		switch {
		case plan.Codebooks:
			s.Sections = append(s.Sections, in.scatter.section(plan))
		case plan.Profiles:
			s.Sections = append(s.Sections, Section{Title: plan.Title, Note: plan.Note, HeatMaps: in.heatMaps})
		default:
			s.Sections = append(s.Sections, plan.section(names{figures, l.Names}, rows, onPaperData))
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
	differs := func(row sweep.Row) bool { return !row.Has(p.Describe) }
	return len(p.Describe) > 0 && len(described) > 0 && !slices.ContainsFunc(described, differs)
}

func (p Plan) section(n names, rows []sweep.Row, onPaperData bool) Section {
	rows = sweep.Filter(rows, p.selects)
	for i, row := range rows {
		if slices.ContainsFunc(p.Levels, func(level sweep.Row) bool { return row.Has(level) }) {
			rows[i] = maps.Clone(row)
			delete(rows[i], p.X)
		}
	}
	if p.Least != nil {
		rows = p.Least.rows(n.figures, rows)
	}
	var published []sweep.Row
	for _, row := range p.Published {
		row = maps.Clone(row)
		row["source"] = "published"
		published = append(published, row)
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
