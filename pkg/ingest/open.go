// Package ingest reads the files that users have as tables, and finds the ids and vectors in them.
// It tells formats apart by content, so that pipes and misnamed files work.
package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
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
	Header       Header
	IDColumn     string
	VectorColumn string
	// Columns are the coordinates of a table that has one column for each.
	Columns []string
	// IDs is the path of a file that names the rows, one a line.
	IDs string
	// Opened, if not nil, is told of each file, so that its progress can be watched.
	Opened func(*files.Input)
}

// Stdin is the path that stands for standard input.
const Stdin = files.Stdin

// Open reads the files as one table. No paths means standard input, and a folder means the
// .siftgeo files in it. Files stay open until the table is garbage-collected.
func Open(paths []string, stdin io.Reader, options Options) (_ table.Table, err error) {
	if len(paths) == 0 {
		paths = []string{Stdin}
	}
	tables := make([]table.Table, len(paths))
	for i, path := range paths {
		if tables[i], err = open(path, stdin, options); err != nil {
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
	if info, err := os.Stat(path); path != Stdin && err == nil && info.IsDir() {
		return readSiftgeo(path, files.Members(path, nil))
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
	t, err := read(name, in, options)
	if err == nil {
		t, err = table.RestoreSimilarity(t)
	}
	if err != nil {
		return table.Table{}, err
	}
	if in.ResetProgress(); options.Opened != nil {
		options.Opened(in)
	}
	t.Meta.IDColumn, err = findID(t, options)
	return t, err
}

func read(name string, in *files.Input, options Options) (table.Table, error) {
	head, err := in.Head(8)
	switch extension := files.Extension(name); {
	case err != nil:
		return table.Table{}, files.WithPath(name, err)
	case len(head) == 0 && extension != siftgeoExtension:
		return table.Table{}, files.WithPath(name, errNoRows)
	case table.IsArrow(head):
		return table.ReadArrow(name, in.Reader)
	case table.IsParquet(head):
		file, err := in.Random()
		if err != nil {
			return table.Table{}, files.WithPath(name, err)
		}
		return table.ReadParquet(name, file)
	case bytes.HasPrefix(head, []byte(npyMagic)):
		return readNPY(name, in)
	}
	if unread := otherFormat(head); unread != "" {
		return table.Table{}, fmt.Errorf("%s: it is %s", name, unread)
	}
	if in.IsArchive() {
		return readSiftgeo(name, in.Members(name))
	}
	switch extension := recordExtension(name, in); extension {
	case "":
		return readText(name, in.Again, options)
	case siftgeoExtension:
		return readSiftgeo(name, parallel.Items([]files.Member{in.Member(name)}))
	default:
		return readVecs(name, in, extension)
	}
}

// otherFormat names what users may bring that is no table that we read, and says what to do.
func otherFormat(head []byte) string {
	for _, known := range [][2]string{
		{"\xff\xd8\xff", "an image; extract turns images into bags"},
		{"\x89PNG", "an image; extract turns images into bags"},
		{"\x89HDF", "an HDF5 file; save the array with numpy.save"},
		{"MATLAB 5", "a MATLAB file; save the array as CSV"},
		{"FEA1", "a Feather file of version 1; save it as version 2"},
		{"PARE\x15", "an encrypted Parquet file"},
		{"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
		{"\xfd7zXZ", "compressed with xz; pipe it through xz -dc"},
		{"BZh91AY&", "compressed with bzip2; pipe it through bzip2 -dc"},
	} {
		if bytes.HasPrefix(head, []byte(known[0])) {
			return known[1]
		}
	}
	return ""
}

var errBinary = errors.New("it is damaged, or in none of the formats Arrow, Parquet, CSV, JSON Lines, .npy, .fvecs, .bvecs, .ivecs and .siftgeo")
