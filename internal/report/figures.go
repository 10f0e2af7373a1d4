package report

import (
	"html/template"

	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/study"
)

type figuresView struct {
	study.Study
	Parts []partView
}

type partView struct {
	study.Section
	Pictures []template.HTML
}

// Figures shows the charts and tables of a study.
func Figures(s study.Study) (Section, error) {
	view := figuresView{Study: s}
	for _, section := range s.Sections {
		part := partView{Section: section}
		for _, c := range section.Charts {
			svg, err := chart.SVG(c)
			if err != nil {
				return Section{}, err
			}
			part.Pictures = append(part.Pictures, template.HTML(svg)) // the canvas escapes all text
		}
		view.Parts = append(view.Parts, part)
	}
	return newSection(s.Title, "figures.html", view)
}
