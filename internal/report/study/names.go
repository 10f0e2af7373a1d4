package study

import (
	"cmp"
	"strings"

	"gossipdex/internal/report/sweep"
)

// names finds the words for columns and their values.
type names struct {
	figures sweep.Catalogue
	// renamed holds a layout's words for columns and for NAME=VALUE pairs.
	renamed map[string]string
}

// settingLabels are the gossip paper's letters.
var settingLabels = map[string]string{"k": "K", "messages": "M"}

// column names a column of rows like the given one.
func (n names) column(like sweep.Row, name string) string {
	figure := n.figures.Find(like, name)
	return cmp.Or(n.renamed[name], figure.Label, figure.Name, settingLabels[name], name)
}

// label names a line or a panel by those of the settings that its row has.
func (n names) label(row sweep.Row, settings []string) string {
	var parts []string
	for _, name := range settings {
		value := row[name]
		word, renamed := n.renamed[name+"="+value]
		_, isNumber := row.Number(name)
		switch {
		case value == "" || renamed && word == "":
		case renamed:
			parts = append(parts, word)
		case isNumber || value == "true" || value == "false":
			parts = append(parts, n.column(row, name)+" = "+value)
		default:
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, ", ")
}
