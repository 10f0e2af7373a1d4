package jpeg

import "math"

// pairBits is how many bits one look-up in a pairTable takes in.
const pairBits = 11

// pair is two AC coefficients, with their codes and values. A lone one is both, with a second step of 0.
type pair struct {
	// bits is the length of both, or 0 if not even one can be told from a look-up.
	bits, firstBits uint8
	// steps lead from the coefficient before, in zigzag order. The end of a block is a step of its whole area.
	steps [2]uint8
	first int8
	// unseen marks the last bits of the pair that lie beyond the look-up. They are still to be added to second.
	unseen uint8
	second int16
}

// pairTable has the pair that some bits start with. Each look-up must wait for the one before, which sets the pace of
// decoding, so it pays to make fewer.
type pairTable [1 << pairBits]pair

func newPairTable(h *huffman) *pairTable {
	t := new(pairTable)
	for i := range t {
		bits := uint64(i) << (64 - pairBits)
		c := h.short[bits>>(64-shortCode)]
		if !c.showsIn(pairBits) {
			continue
		}
		p := pair{bits: c.bits(), firstBits: c.bits(), steps: [2]uint8{c.step()}, second: valueAfter(c, bits)}
		bits <<= p.bits
		next := h.short[bits>>(64-shortCode)]
		if !c.endsBlock() && 1<<c.size() <= math.MaxInt8+1 && next.showsIn(pairBits-int(p.bits)) {
			p.first, p.second = int8(p.second), valueAfter(next, bits)
			p.steps[1] = next.step()
			p.bits += next.bits()
		}
		p.unseen = 1<<(max(p.bits, pairBits)-pairBits) - 1
		t[i] = p
	}
	return t
}

// showsIn reports whether so many bits tell a code, the sign of its value, and all but a byte of the rest.
func (c code) showsIn(bits int) bool {
	return c.length != 0 && int(c.length)+min(int(c.size()), 1) <= bits && int(c.bits()) <= bits+8
}

func (c code) step() uint8 {
	if c.endsBlock() {
		return area
	}
	return uint8(c.run() + 1)
}
