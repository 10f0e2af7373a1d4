package arrowio

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
)

// Reader reads a file or a stream from front to back.
type Reader struct {
	frames        *frameReader
	schemaMessage message
	// schema is that of the records as they are loaded, and described the one that the writer meant.
	schema, described *arrow.Schema
}

// NewReader reads the schema.
func NewReader(in io.Reader) (r *Reader, err error) {
	defer catchDamage(&err)
	r = &Reader{}
	r.frames, err = newFrameReader(in)
	if err != nil {
		return nil, err
	}
	r.schemaMessage, err = r.frames.schema()
	if errors.Is(err, io.EOF) {
		return nil, damaged("it has no schema")
	}
	if err != nil {
		return nil, err
	}
	r.described, err = describe(r.schemaMessage)
	if err != nil {
		return nil, err
	}
	r.schemaMessage = rewritten(r.schemaMessage, makeLoadable)
	loader, err := newLoader(r.schemaMessage, nil)
	if err != nil {
		return nil, err
	}
	r.schema = loader.Schema()
	return r, nil
}

// Schema is the table's schema, with two changes for the library's sake. A map is given as a list
// view of its entries, whose extension types would be dropped otherwise. A decimal32 or decimal64 is
// given as a decimal128, though the records hold its bytes.
func (r *Reader) Schema() *arrow.Schema { return r.described }

// Records yields the batches, decompressed on all cores. Their arrays are safe to index.
func (r *Reader) Records() iter.Seq2[arrow.Record, error] {
	return parallel.Map(r.batches(), parallel.Workers(), r.load)
}

// job is a compressed record batch with the plain dictionary batches that it may refer to.
type job struct {
	dictionaries []message
	batch        message
}

func (r *Reader) batches() iter.Seq2[job, error] {
	return func(yield func(job, error) bool) {
		var known dictionaries
		var waiting []message // batches that came before their dictionaries, as the file format allows
		wanted := count[*arrow.DictionaryType](r.schema.Fields())
		for {
			m, err := r.frames.next()
			switch {
			case errors.Is(err, io.EOF) && len(waiting) == 0:
				return
			case errors.Is(err, io.EOF):
				err = damaged("a dictionary is missing")
			case err != nil:
			case m.kind() == ipc.MessageDictionaryBatch:
				err = known.add(m)
			default:
				waiting = append(waiting, m)
			}
			if err != nil {
				yield(job{}, err)
				return
			}
			for ; len(waiting) > 0 && len(known.first) >= wanted; waiting = waiting[1:] {
				if !yield(job{slices.Concat(known.first, known.deltas), waiting[0]}, nil) {
					return
				}
			}
		}
	}
}

func (r *Reader) load(j job) (record arrow.Record, err error) {
	defer catchDamage(&err)
	batch, err := plainBatch(j.batch, count[arrow.BinaryViewDataType](r.schema.Fields()))
	if err != nil {
		return nil, err
	}
	defer putBuffer(batch.body) // the library copies what it loads
	loader, err := newLoader(r.schemaMessage, append(j.dictionaries, batch))
	if err != nil {
		return nil, err
	}
	if !loader.Next() {
		return nil, damaged("%v", loader.Err())
	}
	record = loader.Record()
	for i, column := range record.Columns() {
		if err := validate(column.Data(), 1<<24+8*len(batch.body)); err != nil {
			return nil, damaged("column %q: %w", record.ColumnName(i), err)
		}
		if column.Len() != int(record.NumRows()) {
			return nil, damaged("column %q is not as long as its batch", record.ColumnName(i))
		}
	}
	return record, nil
}

// plainBatch decompresses a batch that has the given number of view arrays, and bounds the counts
// by which the library allocates for those.
func plainBatch(m message, views int) (message, error) {
	m, err := decompress(m)
	if err != nil {
		return message{}, err
	}
	batch := m.batch()
	counts := batch.vector(batchViewBuffers, 8)
	if len(counts) < 8*views && batch.offset(batchViewBuffers) != 0 {
		batch.remove(batchViewBuffers) // the library would read past the end
	}
	for count := range slices.Chunk(counts, 8) {
		if le.Uint64(count) > uint64(len(m.header)) {
			return message{}, damaged("a batch claims more buffers than it holds")
		}
	}
	return m, nil
}

// newLoader is the library's reader over a schema and the given plain messages.
func newLoader(schema message, messages []message) (*ipc.Reader, error) {
	queue := messageQueue(append([]message{schema}, messages...))
	limit := &cappedAllocator{left: trustedBytes}
	for _, m := range messages {
		limit.left += 2*len(m.body) + 8*len(m.header)
	}
	loader, err := ipc.NewReaderFromMessageReader(&queue, ipc.WithEnsureNativeEndian(true), ipc.WithAllocator(limit))
	if err != nil {
		return nil, damaged("%w", err)
	}
	return loader, nil
}

// cappedAllocator is an allocator that panics, which can be caught, where running out of memory could not be.
type cappedAllocator struct {
	memory.GoAllocator
	left int
}

func (b *cappedAllocator) Allocate(size int) []byte {
	if size < 0 || size > b.left {
		panic("a batch claims more than it holds")
	}
	b.left -= size
	buffer := b.GoAllocator.Allocate(size)
	spill.Prefer(buffer)
	return buffer
}

func (b *cappedAllocator) Reallocate(size int, old []byte) []byte {
	grown := b.Allocate(size)
	copy(grown, old)
	return grown
}

// messageQueue hands messages to the library.
type messageQueue []message

func (*messageQueue) Retain()  {}
func (*messageQueue) Release() {}

func (q *messageQueue) Message() (*ipc.Message, error) {
	if len(*q) == 0 {
		return nil, io.EOF
	}
	m := (*q)[0]
	*q = (*q)[1:]
	return ipc.NewMessage(memory.NewBufferBytes(m.header), memory.NewBufferBytes(m.body)), nil
}

// IsFile reports whether the input is a file, in which a column has one dictionary, or a stream.
func (r *Reader) IsFile() bool { return r.frames.isFile }
