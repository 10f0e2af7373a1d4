// Package report shows tables as one HTML page, which needs no other file and runs no script.
package report

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"
)

//go:embed templates
var sources embed.FS

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(sources, "templates/*.html")) })

// Section is a part of a page. Only a template makes one, so users' text in it is escaped.
type Section struct {
	Title string
	Body  template.HTML
}

func newSection(title, templateName string, data any) (Section, error) {
	var body strings.Builder
	err := templates().ExecuteTemplate(&body, templateName, data)
	return Section{title, template.HTML(body.String())}, err
}

// Write writes a page of one or more sections.
func Write(out io.Writer, sections ...Section) error {
	return templates().ExecuteTemplate(out, "page.html", sections)
}
