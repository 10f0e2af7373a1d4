package table

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/table/internal/arrowio"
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

// Formats lists them all.
var Formats = []Format{Arrow, ArrowStream, CSV, JSONLines, Parquet, Text}

// FormatOf returns the format that a file's extension names, or "".
func FormatOf(path string) Format {
	return map[string]Format{
		".arrow": Arrow, ".feather": Arrow, ".ipc": Arrow, ".arrows": ArrowStream, ".parquet": Parquet, ".pq": Parquet,
		".csv": CSV, ".jsonl": JSONLines, ".ndjson": JSONLines, ".json": JSONLines, ".txt": Text,
	}[strings.ToLower(filepath.Ext(path))]
}

// Extension is the ending of files in the format.
func (f Format) Extension() string {
	if f == Text {
		return ".txt"
	}
	return "." + string(f)
}

// Write writes a whole table, encoding its batches on all cores. After an error, Arrow and Parquet
// lack their end and CSV and JSON Lines end in a broken line, so that the next stage fails too.
func Write(out io.Writer, format Format, t Table) error {
	w, err := NewWriter(out, format, t.Meta, t.Schema)
	if err != nil {
		return err
	}
	for commit, err := range parallel.Map(t.Batches, parallel.Workers(), w.Prepare) {
		if err == nil {
			err = commit()
		}
		if err != nil {
			if lines, ok := w.(*lineWriter); ok {
				lines.breakOff()
			}
			return err
		}
	}
	return w.Close()
}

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
	switch complete := stateSimilarity(meta, schema); format {
	case CSV:
		return &lineWriter{out: out, complete: complete, header: appendCSVHeader(nil, complete(schema)), appendRow: appendCSVRow}, nil
	case JSONLines:
		return &lineWriter{out: out, complete: complete, appendRow: appendJSONRow}, nil
	case Parquet:
		return newParquetWriter(out, meta, schema)
	case Text:
		return &textWriter{out: out, schema: schema, transposed: meta.Kind == KindFigures}, nil
	}
	metadata, err := meta.toArrow()
	if err != nil {
		return nil, err
	}
	w, err := arrowio.NewWriter(out, schema.record(&metadata), format == Arrow)
	return recordWriter{w}, err
}

// recordFormat is a Writer of Arrow's records.
type recordFormat interface {
	Prepare(arrow.Record) (commit func() error, err error)
	Close() error
}

type recordWriter struct{ recordFormat }

func (w recordWriter) Prepare(b Batch) (func() error, error) {
	if b.Rows() == 0 {
		return func() error { return nil }, nil
	}
	return w.recordFormat.Prepare(b.record(nil))
}

func writeNothing() error { return nil }
