package arrowio

import (
	"github.com/apache/arrow/go/v15/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Field numbers in Arrow's Message.fbs, Schema.fbs and File.fbs. The library keeps its generated
// accessors private.
const (
	messageVersion, messageType, messageHeader, messageBodyLength = 0, 1, 2, 3
	batchLength, batchNodes, batchBuffers, batchCompression       = 0, 1, 2, 3
	batchViewBuffers                                              = 4
	dictionaryID, dictionaryData, dictionaryIsDelta               = 0, 1, 2
	compressionCodec                                              = 0
	schemaFields, schemaMetadata                                  = 1, 2
	fieldName, fieldChildren, fieldMetadata                       = 0, 5, 6
	fieldTypeID, fieldType                                        = 2, 3
	pairKey, pairValue                                            = 0, 1
	footerVersion, footerSchema                                   = 0, 1
	footerDictionaries, footerBatches                             = 2, 3

	codecLZ4, codecZstd = 0, 1
	// spanSize is the size of a FieldNode (length, nulls) and of a Buffer (offset, length).
	spanSize = 16
	maxDepth = 32
)

// object is a flatbuffer table. Its methods panic on offsets that leave the buffer.
type object struct{ *flatbuffers.Table }

func root(header []byte) object {
	return object{&flatbuffers.Table{Bytes: header[:len(header):len(header)], Pos: flatbuffers.GetUOffsetT(header)}}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (o object) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(o.Offset(slot(field)))
}

func (o object) at(reference flatbuffers.UOffsetT) object {
	return object{&flatbuffers.Table{Bytes: o.Bytes, Pos: o.Indirect(reference)}}
}

func (o object) child(field int) object {
	if o.offset(field) == 0 {
		panic("a message lacks a part")
	}
	return o.at(o.Pos + o.offset(field))
}

// vector returns the bytes of a vector whose elements have the given size.
func (o object) vector(field, size int) []byte {
	offset := o.offset(field)
	if offset == 0 {
		return nil
	}
	return o.Bytes[o.Vector(offset):][:o.VectorLen(offset)*size]
}

func (o object) eachChild(field int, visit func(object)) {
	for i := range len(o.vector(field, 4)) / 4 {
		visit(o.at(o.Vector(o.offset(field)) + flatbuffers.UOffsetT(4*i)))
	}
}

// remove makes a field absent.
func (o object) remove(field int) {
	vtable := int(o.Pos) - int(o.GetSOffsetT(o.Pos))
	le.PutUint16(o.Bytes[vtable+int(slot(field)):], 0)
}

// message is one IPC message: a flatbuffer header, and a body that holds the buffers.
type message struct{ header, body []byte }

func (m message) kind() ipc.MessageType {
	return ipc.MessageType(root(m.header).GetByteSlot(slot(messageType), 0))
}

// batch is the RecordBatch table of a record or dictionary message.
func (m message) batch() object {
	header := root(m.header).child(messageHeader)
	if m.kind() == ipc.MessageDictionaryBatch {
		return header.child(dictionaryData)
	}
	return header
}

// span reads entry i of a vector of FieldNodes or Buffers.
func span(spans []byte, i int) (first, second int) {
	return int(le.Uint64(spans[i*spanSize:])), int(le.Uint64(spans[i*spanSize+8:]))
}

func putSpan(spans []byte, i, first, second int) {
	le.PutUint64(spans[i*spanSize:], uint64(first))
	le.PutUint64(spans[i*spanSize+8:], uint64(second))
}

func buildSpans(b *flatbuffers.Builder, spans []byte, size int) flatbuffers.UOffsetT {
	b.StartVector(size, len(spans)/size, 8)
	for end := len(spans); end > 0; end -= 8 {
		b.PrependUint64(le.Uint64(spans[end-8:]))
	}
	return b.EndVector(len(spans) / size)
}

// zstdHeader copies the header of a record batch, marking its buffers as compressed.
func zstdHeader(m message, bodyLength int) []byte {
	batch := m.batch()
	b := flatbuffers.NewBuilder(len(m.header) + 64)
	nodes := buildSpans(b, batch.vector(batchNodes, spanSize), spanSize)
	buffers := buildSpans(b, batch.vector(batchBuffers, spanSize), spanSize)

	b.StartObject(compressionCodec + 1)
	b.PrependInt8Slot(compressionCodec, codecZstd, codecLZ4)
	compression := b.EndObject()

	b.StartObject(batchCompression + 1)
	b.PrependInt64Slot(batchLength, batch.GetInt64Slot(slot(batchLength), 0), 0)
	b.PrependUOffsetTSlot(batchNodes, nodes, 0)
	b.PrependUOffsetTSlot(batchBuffers, buffers, 0)
	b.PrependUOffsetTSlot(batchCompression, compression, 0)
	header := b.EndObject()

	b.StartObject(messageBodyLength + 1)
	b.PrependInt64Slot(messageBodyLength, int64(bodyLength), 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.PrependInt16Slot(messageVersion, int16(ipc.MetadataV5), 0)
	b.PrependByteSlot(messageType, byte(ipc.MessageRecordBatch), 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}

// blockSize is the size of a footer's entry: offset, header length and body length of a batch.
const blockSize = 24

// footer lists the batches of a file. Flatbuffers are position-independent, so it embeds the
// schema message whole and points at the schema inside it.
func footer(schema message, dictionaryBlocks, blocks []byte) []byte {
	b := flatbuffers.NewBuilder(len(schema.header) + len(blocks) + 64)
	b.Prep(8, len(schema.header))
	for i := len(schema.header) - 1; i >= 0; i-- {
		b.PlaceByte(schema.header[i])
	}
	schemaAt := b.Offset() - root(schema.header).child(messageHeader).Pos
	batches := buildSpans(b, blocks, blockSize)
	var dictionaries flatbuffers.UOffsetT
	if len(dictionaryBlocks) > 0 {
		dictionaries = buildSpans(b, dictionaryBlocks, blockSize)
	}

	b.StartObject(footerBatches + 1)
	b.PrependUOffsetTSlot(footerDictionaries, dictionaries, 0)
	b.PrependUOffsetTSlot(footerSchema, schemaAt, 0)
	b.PrependUOffsetTSlot(footerBatches, batches, 0)
	b.PrependInt16Slot(footerVersion, int16(ipc.MetadataV5), 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}
