package cli

import (
	"cmp"
	"io"
	"os"
	"slices"

	"gossipdex/internal/files"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func isSameFile(input, output string) bool {
	existing, err := os.Stat(output)
	return err == nil && existing.Mode().IsRegular() && files.AreSame(input, output)
}

// claimFolder is Claim for the shards in a folder. It also refuses an output inside, which the next
// command would take for one more.
func (e *Env) claimFolder(folder string) error {
	shards := ingest.ShardPaths(folder)
	if len(shards) == 0 {
		return nil
	}
	e.folders = append(e.folders, folder)
	return cmp.Or(e.Claim(shards...), e.checkOutside(e.OutputPath))
}

func (e *Env) checkOutside(output string) error {
	for _, folder := range e.folders {
		if output != "" && files.LiesIn(output, folder) {
			return Usagef("%s: the output would become a part of the input %s; write it elsewhere", output, folder)
		}
	}
	return nil
}

// Claim records paths as inputs, and refuses one that -o would replace.
func (e *Env) Claim(paths ...string) error {
	for _, path := range paths {
		if path == ingest.Stdin {
			if e.stdinUsed {
				return Usagef("standard input can be read only once")
			}
			if isTerminal(e.streams.In) {
				return Usagef("name a file to read, or pipe one in")
			}
			e.stdinUsed = true
			path = os.Stdin.Name()
		}
		e.inputs = append(e.inputs, path)
		if isSameFile(path, e.OutputPath) {
			return Usagef("%s: the output would replace an input", e.OutputPath)
		}
	}
	return nil
}

// Open reads the command's main input, by the flags in Input. No paths means standard input.
func (e *Env) Open(paths ...string) (table.Table, error) { return e.OpenWith(e.Input, paths...) }

// OpenDocuments is Open for a table whose keywords the command uses.
func (e *Env) OpenDocuments(paths ...string) (table.Table, error) {
	options := e.Input
	options.Keywords = true
	return e.OpenWith(options, paths...)
}

// OpenSide reads a file that a flag names, such as a model, without the flags in Input.
func (e *Env) OpenSide(paths ...string) (table.Table, error) {
	return e.OpenWith(ingest.Options{}, paths...)
}

// OpenWith is Open with other options.
func (e *Env) OpenWith(options ingest.Options, paths ...string) (table.Table, error) {
	if len(paths) == 0 {
		paths = []string{ingest.Stdin}
	}
	if err := e.Claim(append([]string{options.IDs}, paths...)...); err != nil {
		return table.Table{}, err
	}
	for _, path := range paths {
		if !files.IsFolder(path) {
			continue
		}
		if err := e.claimFolder(path); err != nil {
			return table.Table{}, err
		}
	}
	return ingest.Open(paths, e.streams.In, options)
}

// OpenTableOrText is Open, except that one file of text without columns comes back as a reader,
// beside a table that has only its name.
func (e *Env) OpenTableOrText(options ingest.Options, paths ...string) (t table.Table, text io.Reader, err error) {
	if len(paths) > 1 || slices.ContainsFunc(paths, files.IsFolder) {
		t, err = e.OpenWith(options, paths...)
		return t, nil, err
	}
	path := cmp.Or(append(paths, ingest.Stdin)...)
	if err := e.Claim(options.IDs, path); err != nil {
		return table.Table{}, nil, err
	}
	name, in, err := files.Open(path, e.streams.In)
	if err != nil {
		return table.Table{}, nil, err
	}
	isPlain, in := ingest.IsPlainText(in)
	if isPlain {
		return table.Table{Name: name}, in, nil
	}
	t, err = ingest.Read(name, in, options)
	if err != nil {
		return table.Table{}, nil, err
	}
	t, err = ingest.NameRows(t, e.streams.In, options)
	return t, nil, err
}

// FindVectors finds the vectors of the main input, and says which columns it took if it chose them.
func (e *Env) FindVectors(t table.Table) (*ingest.VectorLayout, error) {
	layout, err := ingest.FindVectors(t, e.Input)
	if err == nil && layout.IsWide && e.Input.Columns == nil && e.Input.Recipe == nil {
		note := "the coordinates are " + table.Abridge(layout.Columns)
		others := t.Schema.Without(layout.Columns...).Without(t.Meta.IDColumn, table.Node).Names()
		if len(others) > 0 {
			note = "leaving aside " + table.Abridge(others) + ", " + note
		}
		e.Notef("%s: %s", t.Name, note)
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

// Stdin is the command's standard input, for one that reads no table from it. Claim it first.
func (e *Env) Stdin() io.Reader { return e.streams.In }

// IsPiped reports whether standard input is a pipe or a file, rather than a terminal or nothing.
func (e *Env) IsPiped() bool {
	file, ok := e.streams.In.(*os.File)
	if !ok {
		return true
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

// Load opens a file that a flag names, and hands it to read.
func Load[T any](e *Env, path string, read func(table.Table) (T, error)) (loaded T, err error) {
	t, err := e.OpenSide(path)
	if err != nil {
		return loaded, err
	}
	return read(t)
}
