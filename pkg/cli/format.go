package cli

import (
	"cmp"

	"gossipdex/pkg/table"
)

// OutputFormat is the format in which Write writes, for a command that lays text out differently.
func (e *Env) OutputFormat() table.Format {
	format := table.Arrow
	if e.traits&PrintsText != 0 || e.output == nil && isTerminal(e.streams.Out) {
		format = table.Text
	}
	if e.output != nil {
		format = cmp.Or(table.FormatOf(e.OutputPath), format)
	}
	return e.Format(format)
}
