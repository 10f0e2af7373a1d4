package study

import (
	"path/filepath"
	"slices"

	"gossipdex/internal/report/profile"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// inputs gathers what a report is made from.
type inputs struct {
	figures sweep.Catalogue
	files   []figuresFile
	// described holds the rows of evaluate describe.
	described []sweep.Row
	scatter   scatter
	heatMaps  []profile.HeatMap
}

type figuresFile struct {
	name string
	rows []sweep.Row
}

// HasSubject reports whether any table is one that a study is about, rather than the data under it.
func HasSubject(tables []table.Table, figures sweep.Catalogue) bool {
	return slices.ContainsFunc(tables, figures.IsFigures) || slices.ContainsFunc(tables, model.IsCodebook) || slices.ContainsFunc(tables, profile.Holds)
}

// add reads figures, a trace, profiles, a codebook, or vectors to draw under codebooks.
func (in *inputs) add(t table.Table) error {
	switch {
	case profile.Holds(t):
		profiles, err := profile.Read(t)
		if err == nil {
			in.heatMaps = append(in.heatMaps, profiles.HeatMap())
		}
		return err
	case model.IsCodebook(t):
		return in.scatter.addCodebook(t)
	case !in.figures.IsFigures(t):
		layout, err := ingest.FindVectors(t, ingest.Options{})
		if err != nil {
			return t.WrongKind("figures, a trace, a codebook or vectors", "it has no column such as map, mqe, hops or vector")
		}
		return in.scatter.addData(t, layout)
	}
	rows, err := in.figures.Read(t)
	file := figuresFile{name: t.Name}
	for _, row := range rows {
		figures := in.figures.Figures(row)
		switch {
		case row["kind"] != "" && row["rows"] != "":
			in.described = append(in.described, row)
		case len(figures) == 0:
		case row["words"] != "" && row["k"] != "" && row["words"] != row["k"]:
			// Between growing and pruning a codebook has more than K words, so its error compares with nothing.
		default:
			row[kindOfRow] = figures[0]
			if row[iteration] != "" {
				row[kindOfRow] = iteration
			}
			if row["protocol"] == "central" && row["nodes"] == "1" {
				delete(row, "nodes") // it is the reference for every size of network
			}
			file.rows = append(file.rows, row)
		}
	}
	in.files = append(in.files, file)
	return err
}

// rows returns those of all files. Files whose settings do not tell them apart, as with traces
// saved as CSV, get their names as a setting.
func (in *inputs) rows() []sweep.Row {
	firstFile, ambiguous := map[string]int{}, map[int]bool{}
	for i, file := range in.files {
		for _, row := range file.rows {
			key := row.Label(in.figures.Settings(row).Names())
			if first, seen := firstFile[key]; !seen {
				firstFile[key] = i
			} else if first != i {
				ambiguous[first], ambiguous[i] = true, true
			}
		}
	}
	var all []sweep.Row
	for i, file := range in.files {
		all = append(all, file.rows...)
		if ambiguous[i] {
			for _, row := range file.rows {
				row["file"] = in.shortName(i)
			}
		}
	}
	return all
}

// shortName is a file's name, with its folder only if another has the same name.
func (in *inputs) shortName(i int) string {
	name := in.files[i].name
	base := filepath.Base(name)
	if slices.ContainsFunc(in.files, func(f figuresFile) bool { return f.name != name && filepath.Base(f.name) == base }) {
		return name
	}
	return base
}
