package cli

import (
	"fmt"
	"io"
	"os"

	"gossipdex/internal/files"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// OpenSeekable opens a table whose rows are read as they are needed. One that table.WriteSeekable
// did not write, or that is on a pipe, is read whole, unless accept refuses its description.
func (e *Env) OpenSeekable(path string, accept func(table.Table) error) (table.Seekable, error) {
	if files.IsFolder(path) {
		t, err := e.OpenSide(path)
		if err != nil {
			return table.Seekable{}, err
		}
		return readWhole(t, accept)
	}
	if err := e.Claim(path); err != nil {
		return table.Seekable{}, err
	}
	name, in, err := files.Open(path, e.streams.In)
	if err != nil {
		return table.Seekable{}, err
	}
	return readSeekable(name, in, accept)
}

func readSeekable(name string, in io.Reader, accept func(table.Table) error) (table.Seekable, error) {
	if file, isFile := in.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if t, ok := table.OpenSeekable(name, io.NewSectionReader(file, 0, info.Size())); ok {
				return t, accept(t.Table)
			}
		}
	}
	t, err := ingest.Read(name, in, ingest.Options{})
	if err != nil {
		return table.Seekable{}, err
	}
	return readWhole(t, accept)
}

func readWhole(t table.Table, accept func(table.Table) error) (table.Seekable, error) {
	if err := accept(t); err != nil {
		return table.Seekable{}, err
	}
	return t.ReadSeekable()
}

// WriteSeekable is Write for a table that OpenSeekable will read.
func (e *Env) WriteSeekable(t table.Table) error {
	if e.OutputFormat() != table.Arrow {
		return e.Write(t)
	}
	return table.WriteSeekable(e.result(), t)
}

// Revise writes what revise makes of a seekable table. -o may name that table's own file, which
// is then replaced once the new one is whole, unless something else has replaced it meanwhile.
func (e *Env) Revise(path string, accept func(table.Table) error, revise func(table.Seekable) (table.Table, error)) error {
	inPlace := path != ingest.Stdin && isSameFile(path, e.OutputPath)
	if inPlace && e.OutputFormat() != table.Arrow {
		return Usagef("%s: it can be replaced only with --format arrow", path)
	}
	if !inPlace {
		if err := e.Claim(path); err != nil {
			return err
		}
	}
	before, _ := os.Stat(path) // opening reports any error
	name, in, err := files.Open(path, e.streams.In)
	if err != nil {
		return err
	}
	if file, ok := in.(io.Closer); ok && inPlace {
		defer file.Close() // Windows replaces no open file
	}
	old, err := readSeekable(name, in, accept)
	if err != nil {
		return err
	}
	revised, err := revise(old)
	if err != nil {
		return err
	}
	if err := e.WriteSeekable(revised); err != nil || !inPlace {
		return err
	}
	if after, err := os.Stat(path); err != nil || !os.SameFile(before, after) {
		return fmt.Errorf("%s: something else replaced it during the update, which was dropped: run it again", path)
	}
	return nil
}
