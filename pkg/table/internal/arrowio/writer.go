package arrowio

import (
	"bytes"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/zeebo/xxh3"
)

// messageCollector keeps the messages that the library's writer makes.
type messageCollector struct{ messages []message }

func (*messageCollector) Start() error { return nil }
func (*messageCollector) Close() error { return nil }

func (c *messageCollector) WritePayload(p ipc.Payload) error {
	header := slices.Clone(p.Meta().Bytes())
	body := bytes.NewBuffer(getBuffer(int(root(header).GetInt64Slot(slot(messageBodyLength), 0))))
	err := p.SerializeBody(body)
	c.messages = append(c.messages, message{header, body.Bytes()})
	return err
}

// serialize returns the schema message and the uncompressed batch of a record.
func serialize(record arrow.Record) (schema, batch message, err error) {
	var c messageCollector
	if err := ipc.NewWriterWithPayloadWriter(&c, ipc.WithSchema(record.Schema())).Write(record); err != nil {
		return message{}, message{}, err
	}
	return c.messages[0], c.messages[len(c.messages)-1], nil
}

// Writer writes a file or a stream without seeking.
type Writer struct {
	out     io.Writer
	err     error
	isFile  bool
	schema  message
	written int
	sum     *xxh3.Hasher
	blocks  []byte
	coded   codedWriter
}

// NewWriter starts a file, or else a plain stream, with the schema of an empty record.
func NewWriter(out io.Writer, empty arrow.Record, isFile bool) (*Writer, error) {
	schema, _, err := serialize(empty)
	if err != nil {
		return nil, err
	}
	w := &Writer{out: out, isFile: isFile, schema: message{header: pad(schema.header)}, sum: xxh3.New()}
	if isFile {
		w.put(pad([]byte(fileMagic)))
	}
	w.putMessage(w.schema)
	return w, w.err
}

func (w *Writer) put(b []byte) {
	if w.err == nil {
		_, _ = w.sum.Write(b) // a hash cannot fail
		_, w.err = w.out.Write(b)
		w.written += len(b)
	}
}

func (w *Writer) putMessage(m message) {
	prefix := le.AppendUint32([]byte(continuation), uint32(padded(len(m.header))))
	w.put(pad(append(prefix, m.header...)))
	w.put(m.body)
}

// Prepare compresses a record that has no dictionary or view columns, and returns the function
// that writes it. Calls to Prepare may overlap.
func (w *Writer) Prepare(record arrow.Record) (commit func() error, err error) {
	packed, err := pack(record)
	if err != nil {
		return nil, err
	}
	return func() error { return w.putBatch(packed) }, nil
}

// pack returns the compressed batch of a record.
func pack(record arrow.Record) (message, error) {
	schema, batch, err := serialize(record)
	if err != nil {
		return message{}, err
	}
	defer putBuffer(schema.body)
	defer putBuffer(batch.body)
	return compress(batch), nil
}

// putBlock writes a message, and appends its entry for the footer to blocks.
func (w *Writer) putBlock(blocks []byte, m message) []byte {
	start := w.written
	w.putMessage(m)
	for _, n := range []int{start, w.written - start - len(m.body), len(m.body)} {
		blocks = le.AppendUint64(blocks, uint64(n))
	}
	return blocks
}

func (w *Writer) putBatch(p message) error {
	w.blocks = w.putBlock(w.blocks, p)
	putBuffer(p.body)
	return w.err
}

// Close marks the output as complete. Without it, readers report it as cut short.
func (w *Writer) Close() error {
	if err := w.finishDictionaries(); err != nil {
		return err
	}
	w.put([]byte(endMarker))
	if w.isFile {
		tail := footer(w.schema, w.coded.blocks, w.blocks)
		tail = append(le.AppendUint32(tail, uint32(len(tail))), fileMagic...)
		w.put(append(fileSum(w.sum, tail), tail...))
	}
	return w.err
}

// fileSum finishes sum, which has seen the bytes before the checksum, with those after it.
func fileSum(sum *xxh3.Hasher, tail []byte) []byte {
	_, _ = sum.Write(tail) // a hash cannot fail
	return le.AppendUint64([]byte(fileSumTag), sum.Sum64())
}
