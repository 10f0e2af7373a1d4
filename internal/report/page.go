// Package report shows a study of figures, or searches and duplicates with their photos, as one HTML page
// that needs no other file and runs no script.
//
// Below it, sweep joins and checks the figures of many runs, study arranges them, and chart draws them.
package report

import (
	"bytes"
	"embed"
	"html/template"
	"sync"

	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/study"
	"gossipdex/pkg/table"
)

//go:embed templates
var sources embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"svg": svg, "count": table.Counted}).ParseFS(sources, "templates/*.html"))
})

func svg(c chart.Chart) (template.HTML, error) {
	picture, err := chart.SVG(c)
	return template.HTML(picture), err // the canvas escapes all text
}

// Figures is a page of the charts and tables of a study.
func Figures(s study.Study) ([]byte, error) { return page(s.Title, "figures.html", s) }

// page frames what a template makes of data. Users' text in data is escaped there.
func page(title, templateName string, data any) ([]byte, error) {
	var body, whole bytes.Buffer
	if err := templates().ExecuteTemplate(&body, templateName, data); err != nil {
		return nil, err
	}
	err := templates().ExecuteTemplate(&whole, "page.html", map[string]any{"Title": title, "Body": template.HTML(body.String())})
	return whole.Bytes(), err
}
