package main

const tileWords = 6

// The offsets of a term's fields.
const (
	termStart = 4 * iota
	termScale
	termBias
	termRounding
)

// termOf is the address of the term of the word whose number is at index.
func termOf(terms register, index memory) register {
	r := fetch("MOVWU", index)
	emit("ADD %s<<4, %s, %[1]s", r, terms)
	return r
}

// multiplier adds to each sum the product of its x and the first 32 bits of word, which it may spoil.
type multiplier func(sums, x []vector, word vector)

func multiplyBy(multiplyAdd instruction) multiplier {
	return func(sums, x []vector, word vector) {
		for i, sum := range sums {
			multiplyAdd(sum, x[i], word)
		}
	}
}

// multiplyByWidening does the work of SDOT. Two products fit 16 bits, since no word has −128.
func multiplyByWidening(sums, x []vector, word vector) {
	dup(word, word)
	unroll(span, func(i int) {
		low, high := smull(fresh(), x[i], word), smull2(fresh(), x[i], word)
		sadalp(sums[i], addp8h(low, low, high))
	})
}

// tile is the part of a product of words and a panel that stays in registers.
type tile struct {
	sums                 [][]vector // a span for each word
	list, scores, column register   // list and scores point at the tile's own
}

// tiles emits the loops over the list and across a line. start makes the first sum of the word listed at an address,
// and end takes the last sums.
func tiles(multiply multiplier, start func(entry memory) vector, end func(t tile)) {
	list, scores, panel, ahead, unfetched := base("list"), base("scores"), base("panel"), base("ahead"), length("ahead")
	// A word's address is that of its end, so that one negative index both reads and counts.
	depth, stride, ends := bytesIn(length("panel"), floats), bytesIn(argument("stride"), floats), base("words")
	emit("ADD %s, %s", depth, ends)
	repeat(length("list"), tileWords, func() {
		words := several(tileWords, func(w int) register { return seekRow(newRegister(), ends, stride, list.at(4*w)) })
		eachSpan(func(column register) {
			sums := several(tileWords, func(int) []vector { return freshOnes(span) })
			unroll(tileWords, func(w int) {
				first := start(list.at(4 * w))
				unroll(span, func(i int) { dup(sums[w][i], first) })
			})
			scope(func() {
				at, index, again := panel.plus(column, 0), fetch("NEG", depth), newLabel("depth")
				again.place()
				x := loadRun(at, 0, span)
				unroll(tileWords, func(w int) { multiply(sums[w], x, loadFirst(words[w].indexed(index, 0))) })
				advance(at, lineBytes)
				emit("ADDS $4, %s", index)
				emit("BNE %s", again)
			})
			end(tile{sums, list, scores.plus(column, 0), column})
		})
		prefetchSome(ahead, unfetched)
		advance(list, 4*tileWords)
		advance(scores, lineBytes*tileWords)
	})
}

// prefetchSome asks for a tile's share of the chunks at ahead, of which left remain.
func prefetchSome(ahead, left register) {
	const chunkBytes = 128
	done := newLabel("fetched")
	emit("SUBS $%d, %s", tileWords, left)
	emit("BLT %s", done)
	count(immediate(tileWords), 1, func(register) {
		chunk := fetch("MOVD.P", ahead.at(8))
		for _, offset := range []int{0, cacheLine, chunkBytes - 8} { // offsets are multiples of 8
			emit("PRFM %s, PLDL2KEEP", chunk.at(offset))
		}
	})
	done.place()
}

func score(name string, e element, multiply multiplier) {
	routine(name, func() {
		terms, lowest := base("terms"), argument("lowest")
		start := func(entry memory) vector { return loadFirst(termOf(terms, entry).at(termStart)) }
		tiles(multiply, start, func(t tile) {
			at := lowest.plus(t.column, 0)
			least := loadRun(at, 0, span)
			unroll(tileWords, func(w int) {
				if e == bytes {
					unround(t.sums[w], termOf(terms, t.list.at(4*w)))
				}
				storeRun(t.sums[w], t.scores, w*lineBytes)
				unroll(span, func(i int) { fmin(least[i], least[i], t.sums[w][i]) })
			})
			storeRun(least, at, 0)
		})
	})
}

// unround turns a word's integer products into scores.
func unround(sums []vector, term register) {
	size, bias, product := loadFirst(term.at(termScale)), loadFirst(term.at(termBias)), fresh()
	for _, sum := range sums {
		scvtf(product, sum)
		fmlaFirst(dup(sum, bias), product, size)
	}
}

func addDots() {
	routine("addDotsNEON", func() {
		tiles(multiplyBy(fmlaFirst), func(memory) vector { return zero(fresh()) }, func(t tile) {
			unroll(tileWords, func(w int) {
				for i, before := range loadRun(t.scores, 0, span) {
					fadd(t.sums[w][i], t.sums[w][i], before)
				}
				storeRun(t.sums[w], t.scores, 0)
				advance(t.scores, lineBytes)
			})
		})
	})
}
