package kernel

import "gossipdex/pkg/vec"

// Move puts a row into a cell with Sign 1, or takes it out with -1.
type Move = struct{ Row, Cell, Sign int32 }

const (
	// MaxByteRows is how many rows a cell of AddByteMoments can hold without overflow.
	MaxByteRows = 1 << 23
	// bytesAhead is how much is asked for before its turn. Most rows make two moves, and count twice.
	bytesAhead = 16 << 10
)

// AddMoments makes the moves of floats in turn, in float64. Each adds Sign·(x-origin) to its cell's
// row of sums, and writes |x-origin|² to squares. origins has a row for each cell.
func AddMoments(squares, sums []float64, origins []float32, x vec.Matrix, moves []Move) {
	require(!x.IsBytes() && len(squares) >= len(moves) && len(origins) == len(sums), unequalLengths)
	if checkMoves(moves, x, len(sums)); len(moves) > 0 {
		use.addMomentsFloats(squares, sums, moves, x.Floats, origins, x.Dim, movesAhead(x))
	}
}

// AddByteMoments is AddMoments for bytes, about the origin zero and exactly.
func AddByteMoments(squares []float64, sums []int32, x vec.Matrix, moves []Move) {
	require(x.IsBytes() && len(squares) >= len(moves), unequalLengths)
	checkMoves(moves, x, len(sums))
	clear(squares[:len(moves)])
	for d := 0; d < x.Dim && len(moves) > 0; d += maxByteDim {
		use.addMomentsBytes(squares, sums[d:], moves, x.Bytes[d:], min(maxByteDim, x.Dim-d), x.Dim, movesAhead(x))
	}
}

func checkMoves(moves []Move, x vec.Matrix, sums int) {
	rows, cells := uint(x.Rows()), uint(sums/x.Dim)
	for _, m := range moves {
		require(uint(m.Row) < rows && uint(m.Cell) < cells, "a move out of range")
	}
}

// movesAhead is how many moves before its turn a row is fetched.
func movesAhead(x vec.Matrix) int { return vec.CeilDiv(bytesAhead, roundUp(x.RowBytes(), 2*cacheLine)) }

// AddIntegers adds x to sum.
func AddIntegers(sum []float64, x []int32) {
	require(len(sum) == len(x), unequalLengths)
	use.addIntegers(sum, x)
}

// FinishMoments takes the sum of x-origin over count vectors x. It writes their mean, and returns
// Σ|x-word|² - Σ|x-origin|².
func FinishMoments(mean []float32, sum []float64, origin, word []float32, count float64) float64 {
	require(len(sum) == len(mean) && len(origin) == len(mean) && len(word) == len(mean), unequalLengths)
	return use.finishMoments(mean, sum, origin, word, count, 1/count)
}

// Mismatches sets bit i%64 of mask[i/64] where a[i] and b[i] differ, and clears the other bits.
func Mismatches(mask []uint64, a, b []int32) {
	require(len(a) == len(b) && len(mask) == vec.CeilDiv(len(a), 64), unequalLengths)
	whole := len(a) / 64
	if whole > 0 {
		use.mismatches(mask[:whole], a[:64*whole], b[:64*whole])
	}
	mismatchesPlain(mask[whole:], a[64*whole:], b[64*whole:])
}
