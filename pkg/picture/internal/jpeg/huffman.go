package jpeg

const (
	// longestCode is in bits.
	longestCode = 16
	// shortCode is the longest that one look-up finds.
	shortCode = 10
)

// huffmanSpec is a table as the file has it: the number of codes of each length, and then their symbols.
type huffmanSpec []byte

// cutHuffmanSpec takes a table from the start of data, and reports whether it is all there and its codes fit their lengths.
func cutHuffmanSpec(data []byte) (huffmanSpec, bool) {
	if len(data) < longestCode {
		return nil, false
	}
	symbols, space := 0, 0
	for i, count := range data[:longestCode] {
		symbols += int(count)
		space += int(count) << (longestCode - 1 - i)
	}
	if symbols > 256 || space > 1<<longestCode || len(data) < longestCode+symbols {
		return nil, false
	}
	return data[:longestCode+symbols], true
}

// code is a symbol, and the length of the bits that stand for it.
type code struct{ symbol, length uint8 }

// run is the zeros before an AC coefficient, and size the bits of its value, which follow the code.
func (c code) run() uint  { return uint(c.symbol >> 4) }
func (c code) size() uint { return uint(c.symbol & 15) }

// bits is the length of the code and the value together.
func (c code) bits() uint8 { return c.length + c.symbol&15 }

// longestRun with a size of 0 stands for 16 zeros. Any other run with that size ends a block.
const longestRun = 15

func (c code) endsBlock() bool { return c.size() == 0 && c.run() != longestRun }

// huffman decodes a canonical code (annex C). The assembly knows the order of its fields.
type huffman struct {
	// short has the code that some bits start with, or a length of 0 if that is longer.
	short [1 << shortCode]code
	// For each length, limits has the least 16 bits that start with a longer code, and offsets leads from a code to its symbol.
	limits, offsets [longestCode + 1]int32
	symbols         [256]uint8
}

func newHuffman(spec huffmanSpec) *huffman {
	h := new(huffman)
	copy(h.symbols[:], spec[longestCode:])
	next, index := 0, 0
	for length := 1; length <= longestCode; length++ {
		count := int(spec[length-1])
		h.offsets[length] = int32(index - next)
		h.limits[length] = int32(next+count) << (longestCode - length)
		for i := 0; i < count && length <= shortCode; i++ {
			entries := h.short[(next+i)<<(shortCode-length):][:1<<(shortCode-length)]
			for j := range entries {
				entries[j] = code{h.symbols[index+i], uint8(length)}
			}
		}
		next, index = 2*(next+count), index+count
	}
	return h
}

// decode gives the code that some bits start with. If there is none, it tells the reader.
func (h *huffman) decode(bits uint64, r *bitReader) code {
	if c := h.short[bits>>(64-shortCode)]; c.length != 0 {
		return c
	}
	return h.decodeLong(bits, r)
}

func (h *huffman) decodeLong(bits uint64, r *bitReader) code {
	head := int32(bits >> (64 - longestCode))
	for length := uint8(shortCode + 1); length <= longestCode; length++ {
		if head < h.limits[length] {
			return code{h.symbols[uint8(head>>(longestCode-length)+h.offsets[length])], length}
		}
	}
	r.isDamaged = true
	return code{length: longestCode}
}

// valueAfter gives the number that follows a code in some bits. One that starts with 0 is negative (figure F.12).
func valueAfter(c code, bits uint64) int16 {
	bits <<= c.length % 64
	ifNegative := uint64(^int64(bits) >> 63)
	magnitude := leading(bits^ifNegative, c.size())
	return int16(magnitude ^ ifNegative - ifNegative)
}

// value reads a code and the number after it.
func (r *bitReader) value(h *huffman) (code, int16) {
	bits := r.peekAt(r.at)
	c := h.decode(bits, r)
	r.at += uint(c.bits())
	return c, valueAfter(c, bits)
}
