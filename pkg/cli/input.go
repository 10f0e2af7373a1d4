package cli

import (
	"cmp"
	"io"
	"os"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// Claim records paths as inputs, and refuses one that -o would replace.
func (e *Env) Claim(paths ...string) error {
	for _, path := range paths {
		if path == ingest.Stdin {
			if e.stdinUsed {
				return Usagef("standard input can be read only once")
			}
			if e.stdinUsed, path = true, os.Stdin.Name(); isTerminal(e.streams.In) {
				return Usagef("name a file to read, or pipe one in")
			}
		}
		if e.inputs = append(e.inputs, path); isSameFile(path, e.OutputPath) {
			return Usagef("%s: the output would replace an input", e.OutputPath)
		}
	}
	return nil
}

// Open reads the command's main input, by the flags in Input. No paths means standard input.
func (e *Env) Open(paths ...string) (table.Table, error) { return e.open(paths, e.Input) }

// OpenSide reads a file that a flag names, such as a model, without the flags in Input.
func (e *Env) OpenSide(paths ...string) (table.Table, error) { return e.open(paths, ingest.Options{}) }

func (e *Env) open(paths []string, options ingest.Options) (table.Table, error) {
	if len(paths) == 0 {
		paths = []string{ingest.Stdin}
	}
	if err := e.Claim(paths...); err != nil {
		return table.Table{}, err
	}
	return ingest.Open(paths, e.streams.In, options)
}

// OpenTableOrText is Open, except that one file of text without columns comes back as a reader,
// beside a table that has only its name.
func (e *Env) OpenTableOrText(options ingest.Options, paths ...string) (t table.Table, text io.Reader, err error) {
	if len(paths) > 1 {
		t, err = e.open(paths, options)
		return t, nil, err
	}
	path := cmp.Or(append(paths, ingest.Stdin)...)
	if err := e.Claim(path); err != nil {
		return table.Table{}, nil, err
	}
	name, in, err := ingest.OpenFile(path, e.streams.In)
	if err != nil {
		return table.Table{}, nil, err
	}
	isPlain, in := ingest.IsPlainText(in)
	if isPlain {
		return table.Table{Name: name}, in, nil
	}
	t, err = ingest.Read(name, in, options)
	return t, nil, err
}

// FindVectors finds the vectors of the main input, and says which columns it took if it chose them.
func (e *Env) FindVectors(t table.Table) (*ingest.VectorLayout, error) {
	layout, err := ingest.FindVectors(t, e.Input)
	if err == nil && layout.IsWide && e.Input.Columns == nil {
		e.Notef("%s: the coordinates are %s", t.Name, table.Abridge(layout.Columns))
	}
	return layout, err
}

// OpenVectors opens the command's arguments, and finds their bags or vectors.
func (e *Env) OpenVectors() (table.Table, *ingest.VectorLayout, error) {
	t, err := e.Open(e.Args...)
	if err != nil {
		return table.Table{}, nil, err
	}
	layout, err := e.FindVectors(t)
	return t, layout, err
}

// Load opens a file that a flag names, and hands it to read.
func Load[T any](e *Env, path string, read func(table.Table) (T, error)) (loaded T, err error) {
	t, err := e.OpenSide(path)
	if err != nil {
		return loaded, err
	}
	return read(t)
}
