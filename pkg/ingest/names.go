package ingest

import (
	"errors"
	"io"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// NameRows gives t the column id from the file options.IDs, if there is one. A wrong count of
// names is the last item of the batches.
func NameRows(t table.Table, stdin io.Reader, options Options) (table.Table, error) {
	if options.IDs == "" {
		return t, nil
	}
	file, in, err := files.Open(options.IDs, stdin)
	if err != nil {
		return table.Table{}, err
	}
	names, err := readNames(in)
	if err != nil {
		return table.Table{}, files.WithPath(file, err)
	}
	rows := 0
	t.Meta.IDColumn = table.ID
	named, err := t.Map(func(b table.Batch) (table.Batch, error) {
		if rows += b.Rows(); rows > len(names) {
			return table.Batch{}, t.Errorf("it has more rows than %s has names (%d)", file, len(names))
		}
		return b.WithFirst(table.NewStrings(table.ID, names[rows-b.Rows():rows])), nil
	})
	return named.Finally(func() error {
		if rows < len(names) {
			return t.Errorf("it has %d rows, but %s has %d names", rows, file, len(names))
		}
		return nil
	}), err
}

// readNames allows blank lines only at the end, as one elsewhere may stand for a row.
func readNames(stored io.Reader) (names []string, err error) {
	in, err := files.NewInput(stored)
	if err != nil {
		return nil, err
	}
	err = Lines(in, func(line int, name string) error {
		if name = strings.TrimSpace(name); name == "" {
			return nil
		}
		if names = append(names, name); line > len(names) {
			return errors.New("a blank line comes before it, where a name should be")
		}
		return nil
	})
	return names, err
}
