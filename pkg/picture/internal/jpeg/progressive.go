package jpeg

import "math/bits"

// The four kinds of progressive scan (section G.1.2). Those for AC coefficients keep the set of a block's that are not zero.

func (c *coder) firstDC(block []int16) {
	_, difference := c.bits.value(&c.dc)
	c.predictor += difference
	block[0] = c.predictor << c.shift
}

func (c *coder) refineDC(block []int16) {
	block[0] |= int16(c.bits.take(1)) << c.shift
}

func (c *coder) firstAC(block []int16, nonzero *uint64) {
	if c.emptyBlocks > 0 {
		c.emptyBlocks--
		return
	}
	for k := c.first; k <= c.last; k++ {
		symbol, value := c.bits.value(&c.ac)
		if symbol.endsBlock() {
			c.emptyBlocks = c.endRun(symbol) - 1
			return
		}
		k += symbol.run()
		if value != 0 && k <= c.last {
			block[c.places[k]] = value << (c.shift % 16)
			*nonzero |= 1 << (k % area)
		}
	}
}

// endRun reads how many blocks, this one included, gain no more coefficients.
func (c *coder) endRun(symbol code) uint { return 1<<symbol.run() + c.bits.take(symbol.run()) }

// refineAC reads the coefficients that stop being zero. Runs count only zeros, and each other coefficient on the way gets a bit.
func (c *coder) refineAC(block []int16, nonzero *uint64) {
	band := span(c.first, c.last)
	zeros, others := band&^*nonzero, band&*nonzero // those still ahead
	for c.emptyBlocks == 0 && zeros|others != 0 {
		symbol, sign := c.bits.value(&c.ac)
		if symbol.endsBlock() {
			c.emptyBlocks = c.endRun(symbol)
			break
		}
		for range symbol.run() {
			zeros &= zeros - 1
		}
		if symbol.size() > 1 || zeros == 0 {
			c.bits.isDamaged = true
			return
		}
		target := zeros & -zeros
		zeros ^= target
		c.correct(block, others&(target-1))
		others &^= target - 1
		if sign != 0 {
			block[c.places[bits.TrailingZeros64(target)]] = sign << (c.shift % 16)
			*nonzero |= target
		}
	}
	if c.emptyBlocks > 0 {
		c.emptyBlocks--
		c.correct(block, others)
	}
}

// correct reads a bit for each of a set of coefficients, which moves it away from zero.
func (c *coder) correct(block []int16, set uint64) {
	for ; set != 0; set &= set - 1 {
		value := &block[c.places[bits.TrailingZeros64(set)]]
		*value += (*value>>15 | 1) * int16(c.bits.take(1)) << (c.shift % 16)
	}
}
