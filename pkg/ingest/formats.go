package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// source is a file whose format is to be found, or is about to be read.
type source struct {
	*files.Input
	name string
	// head is the first eight bytes, after any decompression.
	head    []byte
	options Options
}

type format struct {
	// matches may look ahead, and consumes nothing.
	matches func(source) bool
	read    func(source) (table.Table, error)
}

// formats is every format that can be read, in the order in which they are tried. A new one is a row
// here and a file with its two functions. Package table has the list of those that can be written.
func formats() []format {
	return []format{
		{isNamedBigANN, readNamedBigANN},
		{isArrow, readArrow},
		{isParquet, readParquet},
		{isNPY, readNPY},
		{isUnsupported, refuseUnsupported},
		{isArchive, readArchive},
		{isVecs, readVecs},
		{isSiftgeo, readSiftgeoFile},
		{isSizedBigANN, readSizedBigANN},
	}
}

var errBinary = errors.New("it is damaged, or in none of the formats Arrow, Parquet, CSV, JSON Lines, " +
	".npy, .npz, .fvecs, .bvecs, .ivecs, .fbin, .u8bin, .i8bin and .siftgeo")

// readAnyFormat takes a file in none of the formats for CSV or JSON Lines.
func readAnyFormat(name string, in *files.Input, options Options) (table.Table, error) {
	head, err := in.Head(8)
	if err != nil {
		return table.Table{}, files.WithPath(name, err)
	}
	if len(head) == 0 && files.Extension(name) != siftgeoExtension {
		return table.Table{}, files.WithPath(name, ErrEmpty)
	}
	file := source{Input: in, name: name, head: bytes.Clone(head), options: options}
	for _, format := range formats() {
		if format.matches(file) {
			return format.read(file)
		}
	}
	return readText(name, in.Again, options)
}

// fail returns an error that names the file.
func (s source) fail(err error) (table.Table, error) {
	return table.Table{}, files.WithPath(s.name, err)
}

// stream makes the table of the batches that next gives before io.EOF.
func (s source) stream(schema table.Batch, next func() (table.Batch, error)) table.Table {
	batches := func(yield func(table.Batch, error) bool) {
		for {
			b, err := next()
			if errors.Is(err, io.EOF) || !yield(b, files.WithPath(s.name, err)) || err != nil {
				return
			}
		}
	}
	return table.Table{Schema: schema, Batches: batches}.FromFile(s.name)
}

func isArrow(s source) bool { return table.IsArrow(s.head) }

func readArrow(s source) (table.Table, error) { return table.ReadArrow(s.name, s.Reader) }

func isParquet(s source) bool { return table.IsParquet(s.head) }

func readParquet(s source) (table.Table, error) {
	file, err := s.Random()
	if err != nil {
		return s.fail(err)
	}
	return table.ReadParquet(s.name, file)
}

func isUnsupported(s source) bool { return otherFormat(s.head) != "" }

func refuseUnsupported(s source) (table.Table, error) {
	return s.fail(fmt.Errorf("it is %s", otherFormat(s.head)))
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
