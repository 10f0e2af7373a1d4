// Package zstdio holds the zstd coders that Arrow and Parquet share. They are made on first use,
// and calls may overlap.
package zstdio

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// encoders are pooled, as the library would make one for every core before the first byte.
var encoders = sync.Pool{New: func() any {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), // valid options
		zstd.WithWindowSize(512<<10), zstd.WithLowerEncoderMem(true), zstd.WithAllLitEntropyCompression(true))
	return e
}}

// Append appends plain to dst as one frame.
func Append(dst, plain []byte) []byte {
	e := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(e)
	return e.EncodeAll(plain, dst)
}

// Decoder returns the decoder, which writes no further than the capacity of its output.
var Decoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // valid options
	return d
})

// Slack is the spare capacity that the decoder's fast path needs after its output.
const Slack = 64
