package main

// A list is scored in tiles of tileWords, and the rest of it in the least ones.
const tileWords, leastTileWords = 6, 2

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
	list, scores, panel, ahead, unfetched := base("list"), base("scores"), base("panel"), base("ahead"), bytesIn(length("ahead"), floats)
	// A word's address is that of its end, so that one negative index both reads and counts.
	depth, stride, ends := bytesIn(length("panel"), floats), bytesIn(argument("stride"), floats), base("words")
	emit("ADD %s, %s", depth, ends)
	left := length("list")
	for _, size := range []int{tileWords, leastTileWords} {
		repeat(left, size, func() {
			words := several(size, func(w int) register { return seekRow(newRegister(), ends, stride, list.at(4*w)) })
			eachSpan(func(column register) {
				sums := several(size, func(int) []vector { return freshOnes(span) })
				unroll(size, func(w int) {
					first := start(list.at(4 * w))
					unroll(span, func(i int) { dup(sums[w][i], first) })
				})
				scope(func() {
					at := panel.plus(column, 0)
					downPanel(depth, column, ahead, unfetched, func(index register) {
						x := loadRun(at, 0, span)
						unroll(size, func(w int) { multiply(sums[w], x, loadFirst(words[w].indexed(index, 0))) })
						advance(at, lineBytes)
					})
				})
				end(tile{sums, list, scores.plus(column, 0), column})
			})
			advance(list, 4*size)
			advance(scores, lineBytes*size)
		})
		advance(left, size)
	}
}

// downPanel emits step for each line, with an index that rises by 4 from -depth. In the first column, each step also
// asks for one of the lines at ahead, as long as unfetched, which counts as depth does, says that there are enough.
func downPanel(depth, column, ahead, unfetched register, step func(index register)) {
	index, fetching, quiet, done := fetch("NEG", depth), newLabel("fetching"), newLabel("quiet"), newLabel("multiplied")
	loop := func(again label, also func()) {
		again.place()
		scope(func() { step(index) })
		scope(also)
		emit("ADDS $4, %s", index)
		emit("BNE %s", again)
	}
	emit("CBNZ %s, %s", column, quiet)
	emit("SUBS %s, %s", depth, unfetched)
	emit("BLT %s", quiet)
	loop(fetching, func() { emit("PRFM %s, PLDL2KEEP", fetch("MOVD.P", ahead.at(8)).at(0)) })
	emit("B %s", done)
	loop(quiet, func() {})
	done.place()
}

func score(name string, e element, multiply multiplier) {
	routine(name, func() {
		terms, lowest := base("terms"), argument("lowest")
		start := func(entry memory) vector { return loadFirst(termOf(terms, entry).at(termStart)) }
		tiles(multiply, start, func(t tile) {
			at := lowest.plus(t.column, 0)
			least := loadRun(at, 0, span)
			unroll(len(t.sums), func(w int) {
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
			unroll(len(t.sums), func(w int) {
				for i, before := range loadRun(t.scores, 0, span) {
					fadd(t.sums[w][i], t.sums[w][i], before)
				}
				storeRun(t.sums[w], t.scores, 0)
				advance(t.scores, lineBytes)
			})
		})
	})
}
