package parquetio

import (
	"cmp"
	"io"
	"iter"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"gossipdex/internal/parallel"
)

// Reader reads a Parquet file from its first row to its last.
type Reader struct {
	file   *io.SectionReader
	groups []format.RowGroup
	fields []field
	leaves []leaf
	schema *arrow.Schema
}

// NewReader reads the footer.
func NewReader(file *io.SectionReader) (r *Reader, err error) {
	defer catchDamage(&err)
	footer, err := readFooter(file)
	if err != nil {
		return nil, err
	}
	r = &Reader{file: file, groups: footer.RowGroups}
	parser := schemaParser{elements: footer.Schema}
	if r.fields, err = parser.children(parser.next(), place{}, 0); err != nil {
		return nil, err
	}
	rows := int64(0)
	for _, group := range r.groups {
		if rows += group.NumRows; len(group.Columns) != len(parser.leaves) || group.NumRows < 0 {
			return nil, damaged("a row group does not fit the schema")
		}
	}
	if rows != footer.NumRows {
		return nil, damaged("its row groups hold %d of %d rows", rows, footer.NumRows)
	}
	pairs := map[string]string{}
	for _, pair := range footer.KeyValueMetadata {
		pairs[pair.Key] = pair.Value
	}
	metadata := arrow.MetadataFrom(pairs)
	r.leaves, r.schema = parser.leaves, arrow.NewSchema(arrowFields(r.fields), &metadata)
	return r, nil
}

func readFooter(file *io.SectionReader) (footer format.FileMetaData, err error) {
	tail := make([]byte, 8)
	tailAt := file.Size() - int64(len(tail))
	if _, err := file.ReadAt(tail, tailAt); err != nil || string(tail[4:]) != Magic {
		return footer, errCutShort
	}
	length := int64(le.Uint32(tail))
	if length > tailAt {
		return footer, damaged("its footer is longer than the file")
	}
	encoded := make([]byte, length)
	if _, err := file.ReadAt(encoded, tailAt-length); err != nil {
		return footer, err
	}
	if err := thrift.NewDecoder(compact.NewReaderFromBytes(encoded)).Decode(&footer); err != nil {
		return footer, damaged("its footer cannot be read")
	}
	return footer, nil
}

// Schema is the table's schema.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// Records yields the rows in batches of about batchBytes.
func (r *Reader) Records(batchBytes int) iter.Seq2[arrow.Record, error] {
	runs := func(yield func(run, error) bool) {
		for _, group := range r.groups {
			more, err := r.readGroup(group, batchBytes, yield)
			if err != nil {
				yield(run{}, err)
			}
			if !more {
				return
			}
		}
	}
	return parallel.Map(runs, parallel.Workers(), r.record)
}

// run is the same rows of every column.
type run struct {
	rows    int
	columns []entries
}

func (r *Reader) readGroup(group format.RowGroup, batchBytes int, yield func(run, error) bool) (more bool, err error) {
	cursors, size := make([]*cursor, len(r.leaves)), 1.0
	for i, l := range r.leaves {
		chunk := &group.Columns[i].MetaData
		if cursors[i], err = newCursor(r.file, r.file.Size(), l, chunk); err != nil {
			return false, err
		}
		size += max(0, float64(chunk.NumValues)*float64(l.cost()), float64(chunk.TotalUncompressedSize))
	}
	step := int64(max(1, min(float64(batchBytes), float64(batchBytes)*float64(group.NumRows)/size)))
	for left := group.NumRows; left > 0; left -= step {
		next, errs := run{int(min(step, left)), make([]entries, len(cursors))}, make([]error, len(cursors))
		parallel.For(len(cursors), func(_, i int) {
			if next.columns[i], errs[i] = cursors[i].take(next.rows); errs[i] == nil && left <= step && !cursors[i].isUsedUp() {
				errs[i] = damaged("a column has too many rows")
			}
		})
		if err := cmp.Or(errs...); err != nil || !yield(next, nil) {
			return false, err
		}
	}
	return true, nil
}

func (r *Reader) record(rows run) (record arrow.Record, err error) {
	defer catchDamage(&err)
	arrays := make([]arrow.Array, len(r.fields))
	for i, f := range r.fields {
		data, err := r.assemble(f, rows.columns)
		if err != nil {
			return nil, err
		}
		arrays[i] = array.MakeFromData(data)
	}
	return array.NewRecord(r.schema, arrays, int64(rows.rows)), nil
}
