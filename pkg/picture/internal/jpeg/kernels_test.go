package jpeg

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gossipdex/pkg/kernel/isa"
)

func several[T any](n int, draw func() T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = draw()
	}
	return all
}

// Whole buffers are compared, so that a write between or beyond the rows shows too.

// randomTable has a few codes of each length from some on, so that some bits are no code.
func randomTable(rng *rand.Rand, shortest int, symbol func() uint8) *huffman {
	spec, free := make(huffmanSpec, longestCode), 1<<shortest
	for length := shortest; length <= longestCode; length++ {
		count := 1 + rng.IntN(min(free-1, 12))
		spec[length-1] = uint8(count)
		spec = append(spec, several(count, symbol)...)
		free = 2 * (free - count)
	}
	return newHuffman(spec)
}

// decodedRow is all that the decoding of a row of units changes.
type decodedRow struct {
	coefficients []int16
	next         int
	at           uint
	isDamaged    bool
}

// decodeRow decodes into the middle of a buffer.
func decodeRow(k *kernels, c coder, data []byte, blocks, units int) decodedRow {
	const margin, untouched = 100, 12345
	stride := blocks*units*side + margin
	buffer := slices.Repeat([]int16{untouched}, (side+2)*stride)
	c.places, c.pairs = placesFor(stride), newPairTable(c.ac)
	slots := make([]slot, blocks)
	for i := range slots {
		slots[i] = slot{&c, buffer[stride+i*side:], blocks * side}
	}
	r := new(bitReader)
	r.start(data)
	next := k.sequential(r, slots, 0, units)
	return decodedRow{buffer, next, r.at, r.isDamaged}
}

func TestSequentialAgreesWithItsTwinOnAnyBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	anyByte := func() uint8 { return uint8(rng.IntN(markerPrefix)) }
	for i := range 300 {
		mask := []uint8{0xff, 0x1f, 0x13}[i%3] // short runs fill a block to its end
		symbol := func() uint8 { return anyByte() & mask }
		c := coder{dc: randomTable(rng, 1+rng.IntN(4), symbol), ac: randomTable(rng, 1+rng.IntN(4), symbol)}
		data, blocks := several(3000, anyByte), 1+rng.IntN(6)
		want := decodeRow(kernelsFor(isa.Generic), c, data, blocks, 4)
		for _, level := range isa.Usable() {
			if got := decodeRow(kernelsFor(level), c, data, blocks, 4); !reflect.DeepEqual(got, want) {
				t.Errorf("%v differs in round %d", level, i)
			}
		}
	}
}

func TestTheLongestUnitsStayInTheWindow(t *testing.T) {
	longest := newHuffman(huffmanSpec{longestCode - 1: 1, longestCode: 15}) // zeros stand for a value of 15 bits
	const unitBits = mostBlocks * area * (longestCode + 15)
	for _, level := range isa.Usable() {
		for _, length := range []int{0, windowBytes - 1, 2 * windowBytes} {
			got := decodeRow(kernelsFor(level), coder{dc: longest, ac: longest}, make([]byte, length), mostBlocks, 10)
			if got.at != uint(got.next)*unitBits || got.at/8+8 > uint(len(bitReader{}.window)) {
				t.Errorf("%v on %d bytes: %d units end at bit %d", level, length, got.next, got.at)
			}
		}
	}
}

func TestDownAgreesWithItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, level := range isa.Usable() {
		for count := 1; count <= side+1; count++ {
			n := 2 * side * count
			stride := n + count
			var table steps
			for v := range table {
				row := several(side, rng.Float32)
				copy(table[v][:], slices.Concat(row, row))
			}
			shares := make([]share, count)
			for i := range shares {
				shares[i] = share{[side]float32(several(side, rng.Float32)), 1 + i*stride}
			}
			src := several(side*stride, func() int16 { return int16(rng.IntN(200) - 100) })
			got := several(count*stride+1, rng.Float32)
			want, wantSrc := slices.Clone(got), slices.Clone(src)
			kernelsFor(level).down(got, shares, src, stride, n, &table)
			transformDownGo(want, shares, wantSrc, stride, n, &table)
			if !slices.Equal(src, wantSrc) || !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
				t.Errorf("%v differs at %d shares", level, count)
			}
		}
	}
}

func TestAcrossAgreesWithItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, level := range isa.Usable() {
		for from := int64(groupPixels); from < 200; from += 7 {
			weights := axis{from, groupPixels, side}.group(0, groupPixels).weights
			const dstStride = groupPixels + 3
			srcStride := len(weights) + 5
			src := several(band*srcStride, func() float32 { return 300 * float32(rng.NormFloat64()) }) // some pixels are clamped
			got := several(band*dstStride, func() uint8 { return uint8(rng.Uint32()) })
			want := slices.Clone(got)
			kernelsFor(level).across(got, dstStride, src, srcStride, weights)
			transformAcrossGo(want, dstStride, src, srcStride, weights)
			if !slices.EqualFunc(got, want, func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }) {
				t.Errorf("%v from %d samples: got %v, want %v", level, from, got, want)
			}
		}
	}
}
