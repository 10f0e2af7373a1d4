package freecore

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
)

// Shape is how filters are made and cut. All the peers of a network share one.
type Shape struct {
	BloomBits int `json:"bloom_bits"` // the paper's t_fb
	ChunkBits int `json:"chunk_bits"` // the paper's c
	Hashes    int `json:"hashes"`     // bits set by each keyword
}

// DefaultShape is the one that the paper compares with other systems. It does not state its number of hashes.
var DefaultShape = Shape{BloomBits: 256, ChunkBits: 8, Hashes: 4}

const wordBits = 64

// Bounds on a shape.
const (
	MaxBloomBits = 4096
	MaxHashes    = 32
)

// Validate says what is wrong with the shape, if anything. All else takes a valid one.
func (s Shape) Validate() error {
	switch {
	case s.BloomBits < wordBits || s.BloomBits > MaxBloomBits || s.BloomBits%wordBits != 0:
		return fmt.Errorf("a filter has a multiple of %d bits, up to %d, not %d", wordBits, MaxBloomBits, s.BloomBits)
	case !slices.Contains([]int{4, 8, 16, 32, 64}, s.ChunkBits):
		return fmt.Errorf("a chunk has 4, 8, 16, 32 or 64 bits, not %d", s.ChunkBits)
	case s.Hashes < 1 || s.Hashes > MaxHashes:
		return fmt.Errorf("a filter has 1 to %d hashes, not %d", MaxHashes, s.Hashes)
	}
	return nil
}

// FittedTo fills in BloomBits and Hashes where they are 0, from the lengths of some descriptions.
// It gives ten bits to a keyword of a description that is longer than nine in ten, and the hashes
// that would half fill the filter of one half as long again, since long ones make the false positives.
func (s Shape) FittedTo(descriptions []keywords.Set) Shape {
	const bitsPerKeyword, shortest, mostHashes = 10, 8, 8
	lengths := []int{0}
	for _, description := range descriptions {
		lengths = append(lengths, len(description))
	}
	slices.Sort(lengths)
	long := max(lengths[len(lengths)*9/10], shortest)
	if s.BloomBits == 0 {
		s.BloomBits = min((bitsPerKeyword*long+wordBits-1)/wordBits*wordBits, MaxBloomBits)
	}
	if s.Hashes == 0 {
		s.Hashes = min(max(int(math.Round(math.Ln2*float64(s.BloomBits)/(1.5*float64(long)))), 1), mostHashes)
	}
	return s
}

// Ranks is the number of chunks in a filter, the paper's m. Ranks count from 0, at the high bits.
func (s Shape) Ranks() int { return s.BloomBits / s.ChunkBits }

// Filter is the bytes of a Bloom filter, high bits first. It is a string so that it can key a map.
type Filter string

// Filter summarises a description or a query.
func (s Shape) Filter(words keywords.Set) Filter {
	filter := make([]byte, s.BloomBits/8)
	for _, word := range words.Unmarked() {
		for hash := range uint64(s.Hashes) {
			bit := xxh3.HashStringSeed(word, hash) % uint64(s.BloomBits)
			filter[bit/8] |= 0x80 >> (bit % 8)
		}
	}
	return Filter(filter)
}

// Key is where the publications with this filter are stored.
func (f Filter) Key() overlay.Key { return overlay.Hash([]byte(f)) }

func (f Filter) ones() (count int) {
	for i := range len(f) {
		count += bits.OnesCount8(f[i])
	}
	return count
}

// Within reports whether a filter of the same size has every bit of f.
func (f Filter) Within(other []byte) bool {
	for i := 0; i < len(f); i += 8 {
		if binary.LittleEndian.Uint64([]byte(f[i:i+8]))&^binary.LittleEndian.Uint64(other[i:]) != 0 {
			return false
		}
	}
	return true
}

// Chunk is a piece of a filter, in the low bits.
type Chunk uint64

// Key is where the fragments with this value are stored, whatever their rank.
func (c Chunk) Key() overlay.Key {
	var b [8]byte
	binary.BigEndian.PutUint64(b[:], uint64(c))
	return overlay.Hash(b[:])
}

// matches reports whether c has every bit of query.
func (c Chunk) matches(query Chunk) bool { return c&query == query }

// fullChunk has all its bits set.
func (s Shape) fullChunk() Chunk { return ^Chunk(0) >> (wordBits - s.ChunkBits) }

// locate gives the offset of the 64-bit word that holds a rank's chunk, and the chunk's shift in it.
func (s Shape) locate(rank int) (offset, shift int) {
	bit := rank * s.ChunkBits
	return bit / wordBits * 8, wordBits - s.ChunkBits - bit%wordBits
}

// Chunks cuts a filter into a chunk for each rank.
func (s Shape) Chunks(f Filter) []Chunk {
	chunks := make([]Chunk, s.Ranks())
	for rank := range chunks {
		offset, shift := s.locate(rank)
		chunks[rank] = Chunk(binary.BigEndian.Uint64([]byte(f[offset:offset+8]))>>shift) & s.fullChunk()
	}
	return chunks
}

// join is the inverse of Chunks.
func (s Shape) join(chunks []Chunk) Filter {
	filter := make([]byte, s.BloomBits/8)
	for rank, chunk := range chunks {
		offset, shift := s.locate(rank)
		word := filter[offset:]
		binary.BigEndian.PutUint64(word, binary.BigEndian.Uint64(word)|uint64(chunk)<<shift)
	}
	return Filter(filter)
}
