package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// Format is the value of --format, or else fallback.
func (e *Env) Format(fallback table.Format) table.Format { return cmp.Or(e.format, fallback) }

// OutputFormat is the format in which Write will write.
func (e *Env) OutputFormat() table.Format {
	usual := table.Arrow
	if e.traits&PrintsText != 0 || e.output == nil && isTerminal(e.streams.Out) {
		usual = table.Text
	}
	return cmp.Or(e.format, table.FormatOf(e.OutputPath), usual)
}

// Write writes the command's result.
func (e *Env) Write(t table.Table) error {
	if e.output != nil {
		return table.Write(e.output, e.OutputFormat(), t)
	}
	return table.Write(e.streams.Out, e.OutputFormat(), t)
}

// Create starts a further output file, which the caller commits or discards.
func (e *Env) Create(path string) (*files.Output, error) {
	if slices.ContainsFunc(e.inputs, func(input string) bool { return isSameFile(input, path) }) {
		return nil, Usagef("%s: the output would replace an input", path)
	}
	return files.Create(path)
}

// Print writes lines to standard output, for a command whose result is no table.
func (e *Env) Print(lines ...string) error {
	_, err := io.WriteString(e.streams.Out, strings.Join(lines, "\n")+"\n")
	return err
}
