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

// PrepareSeekable is Prepare for a file that OpenSeekable can read.
func (w *Writer) PrepareSeekable(record arrow.Record) (commit func() error, err error) {
	m, err := pack(record)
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
	trailer := s.mustRead(end, int64(4+len(fileMagic)))
	length := int64(le.Uint32(trailer)) + int64(fileSumLength)
	if string(trailer[4:]) != fileMagic || length > maxHeaderBytes {
		return nil, false
	}
	tail := s.mustRead(end-length, length)
	s.blocks = root(tail[fileSumLength:]).vector(footerBatches, blockSize)
	first := s.message(0)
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

func (s *Seekable) mustRead(offset, length int64) []byte {
	if offset < 0 || length < 0 || length > s.file.Size()-offset {
		panic("the footer points outside the file")
	}
	b := getBuffer(int(length))[:length]
	if _, err := s.file.ReadAt(b, offset); err != nil {
		panic(err)
	}
	return b
}

func (s *Seekable) message(i int) message {
	const prefixLength = 8
	block := s.blocks[i*blockSize:]
	offset := int64(le.Uint64(block))
	headerLength := int64(le.Uint32(block[8:]))
	bodyLength := int64(le.Uint64(block[16:]))
	header := s.mustRead(offset, headerLength)
	defer putBuffer(header)
	return message{bytes.Clone(header[prefixLength:]), s.mustRead(offset+headerLength, bodyLength)}
}

// Len is the number of batches that the footer lists.
func (s *Seekable) Len() int { return len(s.blocks) / blockSize }

// At reads one batch, and proves that it and the schema are as they were written.
func (s *Seekable) At(i int) (record arrow.Record, err error) {
	defer catchDamage(&err)
	m := s.message(i)
	sumAt := len(m.body) - batchSumLength
	if !bytes.Equal(m.body[sumAt:], batchSum(s.schemaSum, i, m.header, m.body[:sumAt])) {
		return nil, errChecksum
	}
	return s.load(job{batch: m})
}
