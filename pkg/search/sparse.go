package search

import (
	"math"
	"slices"

	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// MaxWords bounds the size of the codebook behind sparse signatures.
const MaxWords = 1 << 20

// Sparse is a signature of the aggregated selective match kernel (Tolias, Avrithis and Jégou, 2013): a direction for
// each word in use. selective.go says how two full ones score, and compact.go two compact ones.
type Sparse struct {
	// Words rise.
	Words []uint32
	// Directions has equally many bytes for each word: those of ToBytes or of ToSigns.
	Directions []uint8

	// Weights, in a full signature, has one for each word. It has unit length, so that a signature scores 1 with itself.
	Weights []float32

	// Spots, in a compact one, has one for each word, on a grid whose step is Unit pixels.
	Spots []Spot
	Unit  float32
	// Weight scales all its scores.
	Weight float32
	// Palette is a picture.Palette, or empty.
	Palette []uint8
	// Probes is what a compact query is checked by.
	Probes Probes
}

// ToSigns writes a bit for each coordinate, lowest first, which is set if that is positive.
func ToSigns(dst []uint8, x []float32) {
	for i := range dst {
		dst[i] = 0
		for bit, v := range x[8*i:][:8] {
			dst[i] |= uint8(math.Float32bits(0-v)>>31) << bit // 0 − 0 has no sign
		}
	}
}

// SparseFormat says how sparse signatures are stored.
type SparseFormat struct {
	// Width is the bytes of one direction.
	Width int
	// Binary directions are those of ToSigns, and the others those of ToBytes.
	Binary  bool
	Compact bool
}

// The two formats of compact signatures. Either can be a query, and only the first can be searched.
var (
	CompactStored = SparseFormat{Width: signBytes, Binary: true, Compact: true}
	CompactQuery  = SparseFormat{Width: CompactDim, Compact: true}
)

// Dim is the dimension of a direction.
func (f SparseFormat) Dim() int {
	if f.Binary {
		return 8 * f.Width
	}
	return f.Width
}

// Fits reports whether s has rising words below MaxWords, each with all that the format gives it, and weights from 0 to 1.
func (f SparseFormat) Fits(s Sparse) bool {
	for i, word := range s.Words {
		if word >= MaxWords || i > 0 && word <= s.Words[i-1] {
			return false
		}
	}
	if len(s.Directions) != f.Width*len(s.Words) {
		return false
	}
	if !f.Compact {
		return len(s.Weights) == len(s.Words) && !slices.ContainsFunc(s.Weights, isNoWeight)
	}
	hasGrid := s.Unit > 0 && s.Unit <= maxUnit
	return f.Dim() == CompactDim && len(s.Spots) == len(s.Words) && hasGrid && !isNoWeight(s.Weight) && s.Probes.isValid()
}

func isNoWeight(w float32) bool {
	const rounding = 1e-3
	return !(w >= 0 && w <= 1+rounding)
}

// Encode implements wire.Message.
func (f SparseFormat) Encode(e *wire.Encoder) {
	e.Uint(uint64(f.Width))
	e.Bool(f.Binary)
	e.Bool(f.Compact)
}

// DecodeSparseFormat is the inverse of SparseFormat.Encode.
func DecodeSparseFormat(d *wire.Decoder) SparseFormat {
	return SparseFormat{d.Int(vec.MaxDim), d.Bool(), d.Bool()}
}

// Encode implements wire.Message.
func (s Sparse) Encode(e *wire.Encoder) {
	encodeWords(e, s.Words)
	e.Bytes(s.Directions)
	e.Uint(uint64(len(s.Weights)))
	e.Float32s(s.Weights...)
	e.Bytes(vec.Reinterpret[uint8](s.Spots))
	e.Float32s(s.Unit, s.Weight)
	e.Bytes(s.Palette)
	encodeWords(e, s.Probes.Words)
	e.Bytes(s.Probes.Signs)
	e.Bytes(vec.Reinterpret[uint8](s.Probes.Spots))
}

// Decode is the inverse of Sparse.Encode, for a signature that Fits the format.
func (f SparseFormat) Decode(d *wire.Decoder) Sparse {
	s := Sparse{
		Words:      decodeWords(d),
		Directions: d.Bytes(),
		Weights:    d.Float32s(d.Count(MaxWords, 4), 0, 2),
		Spots:      vec.Reinterpret[Spot](d.Bytes()),
		Unit:       d.Float32(0, maxUnit),
		Weight:     d.Float32(0, 2),
		Palette:    d.Bytes(),
		Probes:     Probes{decodeWords(d), d.Bytes(), vec.Reinterpret[Spot](d.Bytes())},
	}
	d.Require(f.Fits(s), "the signature is unsound")
	return s
}

// encodeWords writes the gaps between words, most of which take one byte.
func encodeWords(e *wire.Encoder, words []uint32) {
	e.Uint(uint64(len(words)))
	var last uint32
	for _, word := range words {
		e.Uint(uint64(word - last))
		last = word
	}
}

func decodeWords(d *wire.Decoder) []uint32 {
	var last uint32
	return wire.DecodeList(d, d.Len(), 1, func(d *wire.Decoder) uint32 {
		last += uint32(d.Int(MaxWords))
		return last
	})
}
