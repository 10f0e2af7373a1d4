package jpeg

// sequential decodes the minimum coded units of a row from first on, and gives the next. It stops at end, or once the
// reader has passed its limit.
func (k *kernels) sequential(r *bitReader, slots []slot, first, end int) int {
	_, _ = slots[0], r.window[max(r.at, r.limit)/8+mcuBytes]
	for _, s := range slots {
		_ = s.row[(end-1)*s.step+int(s.places[area-1])]
	}
	return k.decodeSequential(r, slots, first, end)
}

func decodeSequentialGo(r *bitReader, slots []slot, first, end int) int {
	for x := first; ; x++ {
		for _, s := range slots {
			s.sequentialBlock(r, s.row[x*s.step:])
		}
		if x+1 >= end || r.at > r.limit {
			return x + 1
		}
	}
}

// sequentialBlock decodes all of a block (section F.2.2). Steps that leave it put their value in the place of the DC
// coefficient, which is therefore stored last.
func (c *coder) sequentialBlock(r *bitReader, block []int16) {
	_, difference := r.value(c.dc)
	c.predictor += difference
	for k := c.pairsAfter(0, r, block); k < area-1; k = c.pairsAfter(k, r, block) {
		long, value := r.value(c.ac)
		k += long.step()
		block[c.places[k]] = value
	}
	block[0] = c.predictor
}

// pairsAfter decodes coefficients until the block ends or one is too long. It gives the last one's index.
func (c *coder) pairsAfter(k uint8, r *bitReader, block []int16) uint8 {
	at := r.at
	for ahead := r.peekAt(at); k < area-1; {
		p := &c.pairs[ahead>>(64-pairBits)]
		if p.bits == 0 {
			break
		}
		bits, length := r.peekAt(at), uint(p.bits) // this load need not wait for the look-up
		middle := k + p.steps[0]
		k = middle + p.steps[1]
		block[c.places[middle]] = int16(p.first)
		block[c.places[k]] = p.second + int16(uint8(bits>>(-length%64))&p.unseen)
		if middle >= area-1 { // the second belongs to the next block
			at += uint(p.firstBits)
			break
		}
		ahead = bits << (length % 64)
		at += length
	}
	r.at = at
	return k
}
