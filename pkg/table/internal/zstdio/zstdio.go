// Package zstdio holds the zstd coders that Arrow and Parquet share. They are made on first use,
// and calls to their EncodeAll and DecodeAll may overlap.
package zstdio

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Encoder returns the encoder.
var Encoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true)) // valid options
	return e
})

// Decoder returns the decoder, which writes no further than the capacity of its output.
var Decoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // valid options
	return d
})

// Slack is the spare capacity that the decoder's fast path needs after its output.
const Slack = 64
