package study

import (
	"cmp"
	"strings"

	"gossipdex/internal/report/sweep"
)

// names holds a layout's words for columns and for NAME=VALUE pairs.
type names map[string]string

var usualNames = names{
	"map": "mAP", "map_std": "spread of mAP across nodes", "k": "K",
	"mqe": "MQE", "mqe_local": "MQE on own data", "pmm": "PMM", "rec": "REC",
	"messages_per_node": "messages a node", "bytes_per_node": "bytes a node", "busiest_node_bytes": "bytes from the busiest node",
	"bytes": "bytes a query", "hops": "hops a query",
}

// column names a column of rows like the given one.
func (n names) column(like sweep.Row, name string) string {
	if name == "messages" && like["hops"] == "" {
		return cmp.Or(n[name], "M")
	}
	return cmp.Or(n[name], usualNames[name], name)
}

// label names a line or a panel by those of the settings that its row has.
func (n names) label(row sweep.Row, settings []string) string {
	var parts []string
	for _, name := range settings {
		value := row[name]
		word, renamed := n[name+"="+value]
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
