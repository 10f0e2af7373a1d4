package table

import (
	"fmt"
	"io"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gossipdex/internal/parallel"
)

// Format is a way to write a table.
type Format string

// The formats.
const (
	Arrow       Format = "arrow"
	ArrowStream Format = "arrows"
	CSV         Format = "csv"
	JSONLines   Format = "jsonl"
	Parquet     Format = "parquet"
	Text        Format = "text"
)

// formats is every format that can be written. A new one is a row here and a file with its Writer;
// the commands' --format and -o follow. Package ingest has the list of those that can be read.
var formats = map[Format]struct {
	// extensions choose the format by a file's name. The first is given to new files.
	extensions []string
	newWriter  func(out io.Writer, meta Meta, schema Batch) (Writer, error)
}{
	Arrow:       {[]string{".arrow", ".feather", ".ipc"}, newArrowFileWriter},
	ArrowStream: {[]string{".arrows"}, newArrowStreamWriter},
	CSV:         {[]string{".csv"}, newCSVWriter},
	JSONLines:   {[]string{".jsonl", ".ndjson", ".json"}, newJSONLinesWriter},
	Parquet:     {[]string{".parquet", ".pq"}, newParquetWriter},
	Text:        {[]string{".txt"}, newTextWriter},
}

// Formats lists them all.
var Formats = slices.Sorted(maps.Keys(formats))

// FormatOf returns the format that a file's extension names, or "".
func FormatOf(path string) Format {
	extension := strings.ToLower(filepath.Ext(path))
	for name, format := range formats {
		if slices.Contains(format.extensions, extension) {
			return name
		}
	}
	return ""
}

// HasMetadata reports whether the format keeps a table's Meta.
func (f Format) HasMetadata() bool { return f == Arrow || f == ArrowStream || f == Parquet }

// Extension is the ending of files in one of Formats.
func (f Format) Extension() string { return formats[f].extensions[0] }

// Writer writes a table batch by batch.
type Writer interface {
	// Prepare encodes a batch, and returns the function that writes it. Calls to Prepare may
	// overlap; the functions are called one at a time, in the order of the rows.
	Prepare(Batch) (commit func() error, err error)
	// Close marks the table as complete.
	Close() error
}

// NewWriter starts a table with the columns of schema.
func NewWriter(out io.Writer, format Format, meta Meta, schema Batch) (Writer, error) {
	known, ok := formats[format]
	if !ok {
		return nil, fmt.Errorf("the format %q is none of %v", format, Formats)
	}
	return known.newWriter(out, meta, schema)
}

// Write writes a whole table, encoding its batches on all cores. After an error, Arrow and Parquet
// lack their end and CSV and JSON Lines end in a broken line, so that the next stage fails too.
func Write(out io.Writer, format Format, t Table) error {
	w, err := NewWriter(out, format, t.Meta, t.Schema)
	if err != nil {
		return err
	}
	err = writeAll(w, t.Batches, parallel.Workers())
	if lines, ok := w.(*lineWriter); ok && err != nil {
		lines.breakOff()
	}
	return err
}

// writeAll prepares up to ahead batches before the one that it writes, and closes w if all goes well.
func writeAll(w Writer, batches iter.Seq2[Batch, error], ahead int) error {
	for commit, err := range parallel.Map(batches, ahead, w.Prepare) {
		if err != nil {
			return err
		}
		if err := commit(); err != nil {
			return err
		}
	}
	return w.Close()
}
