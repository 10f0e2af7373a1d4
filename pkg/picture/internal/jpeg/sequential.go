package jpeg

// pairBits is how many bits one look-up in a pairTable takes in.
const pairBits = 11

// pair is one or two AC coefficients, with their codes and values. A lone one is repeated, after a step of 0.
type pair struct {
	// bits is the length of both, or 0 if not even the first fits in a look-up.
	bits, firstBits uint8
	// steps lead from the coefficient before, in zigzag order. The end of a block is a step of its whole area.
	steps  [2]uint8
	values [2]int16
}

// pairTable has the pair that some bits start with. Each look-up must wait for the one before, which sets the pace of
// decoding, so it pays to make fewer.
type pairTable [1 << pairBits]pair

func (t *pairTable) build(h *huffman) {
	for i := range t {
		bits := uint64(i) << (64 - pairBits)
		c := h.short[bits>>(64-shortCode)]
		t[i] = pair{}
		if length := c.length + uint8(c.size()); c.length != 0 && length <= pairBits {
			value := valueAfter(c, bits)
			t[i] = pair{bits: length, firstBits: length, steps: [2]uint8{c.step()}, values: [2]int16{value, value}}
		}
	}
	for i := range t {
		p := &t[i]
		next := &t[i<<p.firstBits%len(t)]
		if p.firstBits != 0 && next.firstBits != 0 && p.firstBits+next.firstBits <= pairBits {
			p.bits, p.steps[1], p.values[1] = p.firstBits+next.firstBits, next.steps[0], next.values[0]
		}
	}
}

func (c code) step() uint8 {
	if c.endsBlock() {
		return area
	}
	return uint8(c.run() + 1)
}

// sequentialBlock decodes all of a block (section F.2.2). Steps that leave it put their value in the place of the DC
// coefficient, which is therefore stored last.
func (c *coder) sequentialBlock(block []int16) {
	_, difference := c.bits.value(&c.dc)
	c.predictor += difference
	for k := c.pairsOf(block, 0); k < area-1; k = c.pairsOf(block, k) {
		long, value := c.bits.value(&c.ac)
		k += long.step()
		block[c.places[k]] = value
		if k >= area-1 {
			break
		}
	}
	block[0] = c.predictor
}

// pairsOf decodes the coefficients after k, until the block ends or one is too long. It gives the last one's index.
func (c *coder) pairsOf(block []int16, k uint8) uint8 {
	r := c.bits
	at := r.at
	for bits := r.peekAt(at); k < area-1; {
		p := &c.pairs[bits>>(64-pairBits)]
		length := uint(p.bits)
		if length == 0 {
			break
		}
		k += p.steps[0]
		block[c.places[k]] = p.values[0]
		if k >= area-1 {
			at += uint(p.firstBits)
			break
		}
		k += p.steps[1]
		block[c.places[k]] = p.values[1]
		bits = r.peekAt(at) << (length % 64) // this load need not wait for the look-up
		at += length
	}
	r.at = at
	return k
}
