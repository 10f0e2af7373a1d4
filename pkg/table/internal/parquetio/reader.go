package parquetio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	arrow15 "github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// stream converts a file as it is read. It holds one page of each column, however large the row groups are.
type stream struct {
	in         *patchedFile
	groups     []format.RowGroup
	columns    []*format.SchemaElement
	file       *pqarrow.FileReader
	schema     *arrow.Schema
	batchBytes int

	// records reads the row group before nextGroup, of which rowsLeft rows are still to come.
	records   pqarrow.RecordReader
	nextGroup int
	rowsLeft  int64

	encoder *ipc.Writer
	encoded bytes.Buffer
	// err follows what is encoded; it is io.EOF after the last row.
	err error
}

// File is a Parquet file as an Arrow stream, with what it takes to give the values their true types.
type File struct {
	Stream io.Reader
	Rows   int64
	Groups int
	// Leaves has an entry for each value that is not nested, from left to right. If that has a Type,
	// the stream holds only its bytes.
	Leaves []arrow15.Field
	// Saved holds the columns of the writer's Arrow schema, if it left one.
	Saved map[string]arrow15.Field
}

// Open starts to read a file, in batches of about batchBytes.
func Open(in *io.SectionReader, batchBytes int) (f File, err error) {
	defer catchDamage(&err)
	footer, err := readFooter(in)
	if err != nil {
		return File{}, err
	}
	s := &stream{in: &patchedFile{SectionReader: in}, groups: footer.RowGroups, columns: leaves(footer), batchBytes: batchBytes}
	f = File{Stream: s, Rows: footer.NumRows, Groups: len(footer.RowGroups), Leaves: simplify(footer)}
	f.Saved, err = takeSavedSchema(footer)
	if err != nil {
		return File{}, err
	}
	s.file, err = open(s.in, footer, keepDictionaries(footer, f.Saved))
	if err != nil {
		return File{}, damaged("%w", err)
	}
	fields, err := s.file.Schema()
	if err != nil {
		return File{}, damaged("%w", err)
	}
	pairs := s.file.ParquetReader().MetaData().KeyValueMetadata()
	described := arrow.NewMetadata(pairs.Keys(), pairs.Values())
	s.schema = arrow.NewSchema(fields.Fields(), &described)
	s.encoder = ipc.NewWriter(&s.encoded, ipc.WithSchema(s.schema))
	return f, s.chooseUnits(f.Leaves)
}

// open makes a reader that starts no goroutines, so that its panics can be caught.
func open(in *patchedFile, footer *format.FileMetaData, arrowProperties pqarrow.ArrowReadProperties) (*pqarrow.FileReader, error) {
	encoded, err := thrift.Marshal(compact, footer)
	if err != nil {
		return nil, err
	}
	simplified, err := metadata.NewFileMetaData(encoded, nil)
	if err != nil {
		return nil, err
	}
	simplified.SetSourceFileSize(in.Size())
	allocator := new(cappedAllocator)
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled = true
	properties.MaxCompressedPageSize = in.Size()
	properties.MaxUncompressedPageSize = 2 << 30
	pages, err := file.NewParquetReader(in, file.WithMetadata(simplified), file.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	return pqarrow.NewFileReader(pages, arrowProperties, allocator)
}

func (s *stream) Read(p []byte) (int, error) {
	for s.encoded.Len() == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.err = s.advance()
	}
	return s.encoded.Read(p)
}

// advance encodes the next batch, opens the next row group, or ends the stream.
func (s *stream) advance() (err error) {
	defer catchDamage(&err)
	if s.records == nil {
		return s.openGroup()
	}
	record, err := s.records.Read()
	if errors.Is(err, io.EOF) && s.rowsLeft == 0 {
		s.records = nil
		return nil
	}
	if err != nil {
		return damaged("%v", err) // not wrapped, as io.EOF would pass for the end
	}
	s.rowsLeft -= record.NumRows()
	isRagged := slices.ContainsFunc(record.Columns(), func(column arrow.Array) bool { return int64(column.Len()) != record.NumRows() })
	if isRagged || s.rowsLeft < 0 {
		return damaged("a column is not as long as its row group")
	}
	return s.encoder.Write(array.NewRecordBatch(s.schema, record.Columns(), record.NumRows()))
}

func (s *stream) openGroup() error {
	if s.nextGroup == len(s.groups) {
		if err := s.encoder.Close(); err != nil {
			return err
		}
		return io.EOF
	}
	group := s.groups[s.nextGroup]
	size := 1.0
	s.in.patches = nil
	for i := range group.Columns {
		chunk := &group.Columns[i].MetaData
		width := valueBytes(s.columns[i])
		err := checkPages(s.in.SectionReader, chunk, s.columns[i])
		if err == nil && isReadAsVariable(s.columns[i]) && chunk.NumValues > 0 {
			err = s.patchDictionary(s.nextGroup, i)
		}
		if err != nil {
			return err
		}
		size += max(0, float64(chunk.NumValues*width), float64(chunk.TotalUncompressedSize))
	}
	batchRows := float64(s.batchBytes) * min(1, float64(group.NumRows)/size)
	s.file.Props.BatchSize = int64(max(1, batchRows))
	records, err := s.file.GetRecordReader(context.Background(), nil, []int{s.nextGroup})
	if err != nil {
		return damaged("%v", err)
	}
	s.records = records
	s.rowsLeft = group.NumRows
	s.nextGroup++
	return nil
}
