package kernel

// roundDown makes sure that rounding never leaves a margin too wide.
const roundDown = 1 - 0x1p-22

// ShrinkMargins takes from each row's margin the loss of its word. It lists in room the rows that are
// left with none, counting them from first.
func ShrinkMargins(room []int32, margin []float32, word []int32, losses []float32, first int32) []int32 {
	require(len(room) >= len(margin) && len(word) == len(margin) && len(losses) > 0, unequalLengths)
	whole, n := len(margin)-len(margin)%PanelRows, 0
	if whole > 0 {
		n = use.shrinkMargins(room, margin[:whole], word, losses, first, roundDown)
	}
	return room[:n+shrinkMarginsPlain(room[n:], margin[whole:], word[whole:], losses, first+int32(whole), roundDown)]
}

// shrinkMarginsPlain returns the length of the list. The assembly takes only whole panels, and at least one.
func shrinkMarginsPlain(room []int32, margin []float32, word []int32, losses []float32, first int32, keep float32) (n int) {
	for i, j := range word[:len(margin)] {
		left := margin[i]*keep - losses[j]
		margin[i], room[n] = left, first+int32(i)
		isUnsure := 1 // a sum, where a branch would be mispredicted
		if left > 0 {
			isUnsure = 0
		}
		n += isUnsure
	}
	return n
}
