package arrowio

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"gossipdex/internal/spill"
	"gossipdex/pkg/table/internal/zstdio"
)

// bufferPool recycles bodies, whose fresh pages would cost as much as decompressing into them.
var bufferPool = sync.Pool{New: func() any { return new([]byte) }}

func getBuffer(capacity int) []byte {
	if b := *bufferPool.Get().(*[]byte); cap(b) >= capacity {
		return b[:0]
	}
	b := make([]byte, 0, capacity+min(capacity, trustedBytes)/4)
	spill.Prefer(b)
	return b
}

func putBuffer(b []byte) {
	if cap(b) <= 2*trustedBytes { // a huge one would only be held, never used again
		bufferPool.Put(&b)
	}
}

// buffer returns buffer i of a message's body.
func (m message) buffer(spans []byte, i int) []byte {
	offset, length := span(spans, i)
	return m.body[offset:len(m.body):len(m.body)][:length]
}

// compress returns a record batch with each buffer as its length and a zstd frame.
func compress(m message) message {
	spans := m.batch().vector(batchBuffers, spanSize)
	body := getBuffer(len(m.body))
	for i := range len(spans) / spanSize {
		start := len(body)
		if plain := m.buffer(spans, i); len(plain) > 0 {
			body = zstdio.Append(le.AppendUint64(body, uint64(len(plain))), plain)
		}
		putSpan(spans, i, start, len(body)-start)
		body = pad(body)
	}
	return message{zstdHeader(m, len(body)), body}
}

// storedRaw is the length that marks a buffer left uncompressed in a compressed batch.
const storedRaw = -1

// decompress returns a record or dictionary batch with plain buffers. It uses up m.
func decompress(m message) (message, error) {
	batch := m.batch()
	if batch.offset(batchCompression) == 0 {
		return m, nil
	}
	codec := batch.child(batchCompression).GetInt8Slot(slot(compressionCodec), codecLZ4)
	spans := batch.vector(batchBuffers, spanSize)
	total, err := plainSize(m, spans, codec)
	if err != nil {
		return message{}, err
	}
	body := getBuffer(total + zstdio.Slack)
	for i := range len(spans) / spanSize {
		start := len(body)
		if stored := m.buffer(spans, i); len(stored) > 0 {
			body, err = expand(body, stored, codec)
			if err != nil {
				return message{}, damaged("a compressed buffer: %w", err)
			}
		}
		putSpan(spans, i, start, len(body)-start)
		body = pad(body)
	}
	batch.remove(batchCompression)
	putBuffer(m.body)
	return message{m.header, body}, nil
}

// plainSize adds up the lengths that the buffers claim. If that is out of proportion to the
// compressed size, it first proves them by a pass that keeps nothing.
func plainSize(m message, spans []byte, codec int8) (int, error) {
	total, suspect := 0, 16*len(m.body)+trustedBytes
	for i := range len(spans) / spanSize {
		stored := m.buffer(spans, i)
		if len(stored) == 0 {
			continue
		}
		claim := int(le.Uint64(stored))
		switch {
		case claim == storedRaw:
			claim = len(stored) - 8
		case claim < 0 || claim > maxBatchBytes-total:
			return 0, errTooLarge
		case total+claim > suspect:
			if err := stream(io.Discard, stored[8:], codec, claim); err != nil {
				return 0, damaged("a compressed buffer: %w", err)
			}
		}
		total += padded(claim)
	}
	return total, nil
}

func expand(dst, stored []byte, codec int8) ([]byte, error) {
	claim, frame := int(le.Uint64(stored)), stored[8:]
	switch {
	case claim == storedRaw:
		return append(dst, frame...), nil
	case codec == codecZstd:
		out, err := zstdio.Decoder().DecodeAll(frame, slices.Grow(dst, claim))
		if err == nil && len(out)-len(dst) != claim {
			err = wrongLength(len(out)-len(dst), claim)
		}
		return out, err
	default:
		out := bytes.NewBuffer(dst)
		err := stream(struct{ io.Writer }{out}, frame, codec, claim) // hides ReadFrom, which over-allocates
		return out.Bytes(), err
	}
}

// stream decompresses a frame that should hold claim bytes.
func stream(dst io.Writer, frame []byte, codec int8, claim int) error {
	var plain io.Reader
	switch codec {
	case codecLZ4:
		plain = lz4.NewReader(bytes.NewReader(frame))
	case codecZstd:
		decoder, err := zstd.NewReader(bytes.NewReader(frame), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return err
		}
		defer decoder.Close()
		plain = decoder
	default:
		return fmt.Errorf("unknown codec %d", codec)
	}
	n, err := io.Copy(dst, io.LimitReader(plain, int64(claim)+1))
	if err == nil && int(n) != claim {
		return wrongLength(int(n), claim)
	}
	return err
}

func wrongLength(got, claim int) error {
	return fmt.Errorf("it holds %d bytes and claims %d", got, claim)
}
