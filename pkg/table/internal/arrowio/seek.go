package arrowio

import (
	"bytes"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/zeebo/xxh3"
)

// A file's checksum can be verified only once all of it is read. So in a seekable file each batch's
// body ends in one of its own, where other readers see padding. It covers the schema, the batch
// and its place.
const (
	batchSumTag    = "xxh3bat:"
	batchSumLength = len(batchSumTag) + 8
)

func batchSum(schemaSum uint64, place int, header, body []byte) []byte {
	sum := xxh3.HashSeed(body, xxh3.HashSeed(header, schemaSum+uint64(place)))
	return le.AppendUint64([]byte(batchSumTag), sum)
}

// PrepareSeekable is Prepare for a file that OpenSeekable can read. It leaves a lone column of blobs
// uncompressed, for Blob.
func (w *Writer) PrepareSeekable(record arrow.Record) (commit func() error, err error) {
	var m message
	if isBlobs(record.Schema()) {
		_, m, err = serialize(record)
	} else {
		m, err = pack(record)
	}
	if err != nil {
		return nil, err
	}
	root(m.header).MutateInt64Slot(slot(messageBodyLength), int64(len(m.body)+batchSumLength))
	m.header = pad(m.header)
	return func() error {
		m.body = append(m.body, batchSum(xxh3.Hash(w.schema.header), len(w.blocks)/blockSize, m.header, m.body)...)
		return w.putBatch(m)
	}, nil
}

func isBlobs(schema *arrow.Schema) bool {
	return schema.NumFields() == 1 && schema.Field(0).Type.ID() == arrow.BINARY
}

// Seekable reads a file's batches in any order. Goroutines may share it.
type Seekable struct {
	*Reader
	file      *io.SectionReader
	schemaSum uint64
	blocks    []byte
}

// OpenSeekable reads the schema and the footer. It reports false unless they look as PrepareSeekable
// leaves them; a Reader will then either read the file, or say what is wrong with it.
func OpenSeekable(file *io.SectionReader) (s *Seekable, ok bool) {
	var damage error
	defer catchDamage(&damage)
	s = &Seekable{file: file}
	end := file.Size() - int64(4+len(fileMagic))
	trailer := s.mustRead(nil, end, int64(4+len(fileMagic)))
	length := int64(le.Uint32(trailer)) + int64(fileSumLength)
	if string(trailer[4:]) != fileMagic || length > maxHeaderBytes {
		return nil, false
	}
	tail := s.mustRead(nil, end-length, length)
	s.blocks = root(tail[fileSumLength:]).vector(footerBatches, blockSize)
	first := s.message(0, nil)
	if !bytes.HasPrefix(tail, []byte(fileSumTag)) || !bytes.HasPrefix(first.body[len(first.body)-batchSumLength:], []byte(batchSumTag)) {
		return nil, false
	}
	s.Reader, damage = NewReader(io.NewSectionReader(file, 0, file.Size()))
	if damage != nil {
		return nil, false
	}
	s.schemaSum = xxh3.Hash(s.schemaMessage.header)
	return s, true
}

// mustRead uses buffer if that has room.
func (s *Seekable) mustRead(buffer []byte, offset, length int64) []byte {
	if offset < 0 || length < 0 || length > s.file.Size()-offset {
		panic("the footer points outside the file")
	}
	if int64(cap(buffer)) < length {
		buffer = getBuffer(int(length))
	}
	if _, err := s.file.ReadAt(buffer[:length], offset); err != nil {
		panic(err)
	}
	return buffer[:length]
}

func (s *Seekable) message(i int, buffer []byte) message {
	const prefixLength, usualHeader = 8, 2048
	block := s.blocks[i*blockSize:]
	offset := int64(le.Uint64(block))
	headerLength := int64(le.Uint32(block[8:]))
	bodyLength := int64(le.Uint64(block[16:]))
	header := s.mustRead(make([]byte, usualHeader), offset, headerLength)
	return message{header[prefixLength:], s.mustRead(buffer, offset+headerLength, bodyLength)}
}

// Len is the number of batches that the footer lists.
func (s *Seekable) Len() int { return len(s.blocks) / blockSize }

// At reads one batch, and proves that it and the schema are as they were written.
func (s *Seekable) At(i int) (record arrow.Record, err error) {
	defer catchDamage(&err)
	m := s.message(i, nil)
	if !s.isIntact(i, m) {
		return nil, errChecksum
	}
	return s.load(job{batch: m})
}

func (s *Seekable) isIntact(i int, m message) bool {
	sumAt := len(m.body) - batchSumLength
	return bytes.Equal(m.body[sumAt:], batchSum(s.schemaSum, i, m.header, m.body[:sumAt]))
}

// Blob is At for a batch that is one blob. It makes no copy but that into buffer, where the blob lasts until that is used again.
func (s *Seekable) Blob(i int, buffer *[]byte) (blob []byte, err error) {
	const offsetsBuffer, bytesBuffer = 1, 2
	defer catchDamage(&err)
	m := s.message(i, *buffer)
	*buffer = m.body
	if !s.isIntact(i, m) {
		return nil, errChecksum
	}
	if !isBlobs(s.Schema()) || m.batch().offset(batchCompression) != 0 {
		return nil, damaged("batch %d is no plain blob", i)
	}
	spans := m.batch().vector(batchBuffers, spanSize)
	offsets := m.buffer(spans, offsetsBuffer)
	return m.buffer(spans, bytesBuffer)[le.Uint32(offsets):le.Uint32(offsets[4:])], nil
}
