package table

import (
	"io"
	"math"

	"gossipdex/internal/files"
)

// Spool reads t to its end, calling visit on each batch, and returns the same table again from a
// scratch file. It serves stages that need two passes.
func (t Table) Spool(visit func(Batch) error) (Table, error) {
	file, err := files.Scratch()
	if err != nil {
		return Table{}, err
	}
	visited, err := t.Map(func(b Batch) (Batch, error) { return b, visit(b) })
	if err != nil {
		return Table{}, err
	}
	if err := Write(file, ArrowStream, visited); err != nil {
		return Table{}, err
	}
	return ReadArrow(t.Name, io.NewSectionReader(file, 0, math.MaxInt64))
}
