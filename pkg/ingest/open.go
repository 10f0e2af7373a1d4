// Package ingest reads the files that users have as tables, and finds the ids and vectors in them.
// It tells formats apart by content, so that pipes and misnamed files work.
//
// Open gives the table, and FindVectors says where its vectors are. The formats are listed in
// formats.go; text.go says how CSV and JSON Lines get their types.
package ingest

import (
	"io"

	"gossipdex/internal/files"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
)

// Header says whether the first row of a CSV file names its columns.
type Header string

// The choices for Header. The zero value is HeaderAuto.
const (
	HeaderAuto Header = "auto"
	HeaderYes  Header = "yes"
	HeaderNo   Header = "no"
)

// Options settle what a file leaves open. The zero value works them out, or fails if it cannot.
type Options struct {
	Header Header
	// Separator stands between the fields of a CSV file. A space means any run of white space.
	Separator byte
	// Keywords asks for the table's keywords as lists, in the column keywords. They come from
	// KeywordsColumn, and text is split at KeywordSeparator.
	Keywords                         bool
	KeywordsColumn, KeywordSeparator string
	// MoreKeywords names further columns that are to be lists in the same way, where a table has them.
	MoreKeywords []string
	// TextColumns, if not nil, become the table's Meta.TextColumns, less any that is empty.
	TextColumns []string
	// TextAdvice is set where TextColumns come from earlier work and not from the user. It tells
	// whoever gives documents without one of them why it is needed, and what to do.
	TextAdvice string

	IDColumn     string
	VectorColumn string
	// Columns are the coordinates of a table that has one column for each.
	Columns []string
	// Recipe, if not nil, makes the vectors, unless the table holds those that it made.
	Recipe *prepare.Recipe
	// IDs is the path of a file that names the rows, one a line.
	IDs string
	// Opened, if not nil, is told of each file, so that its progress can be watched.
	Opened func(*files.Input)
	// Notef, if not nil, is told of what was left out of a table.
	Notef func(format string, args ...any)
}

func (o Options) note(format string, args ...any) {
	if o.Notef != nil {
		o.Notef(format, args...)
	}
}

// Stdin is the path that stands for standard input.
const Stdin = files.Stdin

// Open reads the files as one table. No paths means standard input, and a folder or an archive
// means the tables in it. Files stay open until the table is garbage-collected.
func Open(paths []string, stdin io.Reader, options Options) (_ table.Table, err error) {
	if len(paths) == 0 {
		paths = []string{Stdin}
	}
	tables := make([]table.Table, len(paths))
	for i, path := range paths {
		tables[i], err = open(path, stdin, options)
		if err != nil {
			return table.Table{}, err
		}
	}
	all, err := table.Join(tables)
	if err != nil {
		return table.Table{}, err
	}
	return NameRows(all, stdin, options)
}

func open(path string, stdin io.Reader, options Options) (table.Table, error) {
	if files.IsFolder(path) {
		t, err := folder{name: path, options: options}.read(files.Members(path, nil))
		if err != nil {
			return table.Table{}, err
		}
		return describe(t, options)
	}
	name, in, err := files.Open(path, stdin)
	if err != nil {
		return table.Table{}, err
	}
	return Read(name, in, options)
}

// Read reads one file in any format, which may be compressed with gzip or zstd. It leaves
// options.IDs to NameRows.
func Read(name string, stored io.Reader, options Options) (table.Table, error) {
	in, err := files.NewInput(stored)
	if err != nil {
		return table.Table{}, files.WithPath(name, err)
	}
	t, err := readAnyFormat(name, in, options)
	if err != nil {
		return table.Table{}, err
	}
	in.ResetProgress()
	if options.Opened != nil {
		options.Opened(in)
	}
	return describe(t, options)
}

// describe adds to t.Meta what only the columns tell.
func describe(t table.Table, options Options) (table.Table, error) {
	t, err := table.RestoreSimilarity(t)
	if err != nil {
		return table.Table{}, err
	}
	return findColumns(t, options)
}
