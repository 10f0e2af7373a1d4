package jpeg

import "math/bits"

// decodeProgressive is like [kernels.sequential], for the four kinds of progressive scan (section G.1.2). Those for AC
// coefficients have one block to a unit, and keep the set of its coefficients that are not zero.
func decodeProgressive(r *bitReader, slots []slot, y, first, end int) int {
	for x := first; ; x++ {
		for i := range slots {
			s := &slots[i]
			block := s.row[x*s.step:]
			switch {
			case s.codesDC():
				s.firstDC(r, block)
			case !s.codesAC():
				block[0] |= int16(r.take(1)) << s.shift
			case s.refines:
				s.refineAC(r, block, s.plane.nonzeroAt(x, y))
			case s.emptyBlocks > 0:
				s.emptyBlocks--
			default:
				*s.plane.nonzeroAt(x, y) |= s.firstAC(r, block)
			}
		}
		if x+1 >= end || r.at > r.limit {
			return x + 1
		}
	}
}

func (c *coder) firstDC(r *bitReader, block []int16) {
	_, difference := r.value(c.dc)
	c.predictor += difference
	block[0] = c.predictor << c.shift
}

func (c *coder) firstAC(r *bitReader, block []int16) (nonzero uint64) {
	for k := c.first; k <= c.last; k++ {
		symbol, value := r.value(c.ac)
		if symbol.endsBlock() {
			c.emptyBlocks = r.endRun(symbol) - 1
			break
		}
		k += symbol.run()
		if value != 0 && k <= c.last {
			block[c.places[k%area]] = value << (c.shift % 16)
			nonzero |= 1 << (k % area)
		}
	}
	return nonzero
}

// endRun reads how many blocks, this one included, gain no more coefficients.
func (r *bitReader) endRun(symbol code) uint { return 1<<symbol.run() + uint(r.take(symbol.run())) }

// refineAC reads the coefficients that stop being zero. Runs count only zeros, and each other coefficient on the way gets
// a bit. Those bits are gathered and applied in one loop, as many short loops would each be mispredicted.
func (c *coder) refineAC(r *bitReader, block []int16, nonzero *uint64) {
	band := span(c.first, c.last)
	earlier := band & *nonzero
	zeros, others := band&^earlier, earlier // those still ahead
	var corrections uint64                  // the latest lowest
	for c.emptyBlocks == 0 && zeros|others != 0 {
		symbol, sign := r.value(c.ac)
		if symbol.endsBlock() {
			c.emptyBlocks = r.endRun(symbol)
			break
		}
		for range symbol.run() {
			zeros &= zeros - 1
		}
		if symbol.size() > 1 || zeros == 0 {
			r.isDamaged = true
			return
		}
		target := zeros & -zeros
		corrections = r.takeAfter(corrections, others&(target-1))
		zeros ^= target
		others &^= target - 1
		block[c.places[bits.TrailingZeros64(target)]] = sign << (c.shift % 16)
		*nonzero |= target * uint64(symbol.size())
	}
	if c.emptyBlocks > 0 {
		c.emptyBlocks--
		corrections = r.takeAfter(corrections, others)
	}
	c.correct(block, earlier, corrections)
}

// takeAfter appends a bit for each of a set of coefficients.
func (r *bitReader) takeAfter(taken, set uint64) uint64 {
	count := uint(bits.OnesCount64(set))
	if count > peekBits {
		taken = taken<<(count-peekBits) | r.take(count-peekBits)
		count = peekBits
	}
	return taken<<count | r.take(count)
}

// correct moves those of a set of coefficients whose bit is 1 away from zero.
func (c *coder) correct(block []int16, set, corrections uint64) {
	corrections <<= 64 - bits.OnesCount64(set)
	for step := int16(1) << c.shift; set != 0; set &= set - 1 {
		value := &block[c.places[bits.TrailingZeros64(set)]]
		*value += (*value>>15 | 1) * step & int16(int64(corrections)>>63)
		corrections <<= 1
	}
}
