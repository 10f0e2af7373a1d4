package kernel

import "gossipdex/pkg/kernel/isa"

// routines is one instruction set's form of each inner loop. The plain twins state the contracts.
// The assembly checks no lengths, so its callers do.
type routines struct {
	dot, squaredDistance func(a, b []float32) float32
	blend                func(dst, src []float32, t float32)
	scale                func(x []float32, s float32)
	signedSqrt           func(x []float32)
	addResidualBytes     func(sum []float32, x []uint8, word []float32)
	addResidualFloats    func(sum, x, word []float32)

	addMomentsBytes  func(squares []float64, sums []int32, moves []Move, x []uint8, width, dim, ahead int)
	addMomentsFloats func(squares, sums []float64, moves []Move, x, origins []float32, dim, ahead int)
	addIntegers      func(sum []float64, x []int32)
	finishMoments    func(mean []float32, sum []float64, origin, word []float32, count, share float64) float64
	mismatches       func(mask []uint64, a, b []int32)

	largestGap func(a, b []float32) float32
	narrow     func(steps []uint8, x, known []float32, inverse float32)
	restore    func(dst, known []float32, steps []uint8, unit float32)

	signDots func(out []int16, signs []uint8, x *[SignBits]uint8)

	centreWord func(out, word, centre []float32) (squares, largest float32)
	widenRange func(low, high, x []float32)
	roundWord  func(out []int8, x, centre []float32, step, inverse float32) (lost float32, squares, dot int32)
	// wordLimit is the largest magnitude of a rounded coordinate that scoreBytes can take.
	wordLimit float32

	interleave func(out []uint8, stride int, band [][]uint8, first, count int)

	pack         func(panel []byteLine, at *starts, offset int)
	turn         func(out, in *square)
	centreBytes  func(norms *line, panel []byteLine, centre []uint8)
	centreFloats func(norms *line, panel []line, centre []float32)
	scoreBytes   func(scores []line, list []int32, panel []byteLine, words []int8, stride int, terms []term, lowest *line, ahead []uintptr)
	scoreFloats  func(scores []line, list []int32, panel []line, words []float32, stride int, terms []term, lowest *line, ahead []uintptr)
	addDots      func(scores []line, list []int32, panel []line, words []float32, stride int, ahead []uintptr)

	reach               func(radius, limit, floor, lowest, norms *line, s *slack)
	sift                func(sets []setLine, place *[PanelRows]int32, scores []line, limit *line, most int32) (crowded uint64)
	pairDistancesBytes  func(out []float32, pairs []pair, at *starts, words []float32, dim int)
	pairDistancesFloats func(out []float32, pairs []pair, at *starts, words []float32, dim int)
	gains               func(out []float32, scores []line, ceiling, weight *line)

	measureGaps    func(gaps []uint16, scores []line, list []int32, terms []term, floor, radius *line, tiny, understate, perUnit float32)
	measureMargins func(margin *line, scores []line, floor, radius *line, understate, keep float32)
	shrinkGaps     func(closed []uint64, gaps, drift []uint16, rise int)
	shrinkMargins  func(room []int32, margin []float32, word []int32, losses []float32, first int32, keep float32) int
	mergeGaps      func(dst, src []uint16)
}

// use is the set in force. Only tests change it.
var use = routinesFor(isa.Best())

var plain = routines{
	dot:                 dotPlain,
	squaredDistance:     squaredDistancePlain[float32],
	blend:               blendPlain,
	scale:               scalePlain,
	signedSqrt:          signedSqrtPlain,
	addResidualBytes:    addResidualPlain[uint8],
	addResidualFloats:   addResidualPlain[float32],
	addMomentsBytes:     addMomentsBytesPlain,
	addMomentsFloats:    addMomentsFloatsPlain,
	addIntegers:         addIntegersPlain,
	finishMoments:       finishMomentsPlain,
	mismatches:          mismatchesPlain,
	largestGap:          largestGapPlain,
	narrow:              narrowPlain,
	restore:             restorePlain,
	signDots:            signDotsPlain,
	centreWord:          centreWordPlain,
	widenRange:          widenRangePlain,
	roundWord:           roundWordPlain,
	wordLimit:           127,
	interleave:          interleavePlain,
	pack:                packPlain,
	turn:                turnPlain,
	centreBytes:         centreBytesPlain,
	centreFloats:        centreFloatsPlain,
	scoreBytes:          scoreBytesPlain,
	scoreFloats:         scoreFloatsPlain,
	addDots:             addDotsPlain,
	reach:               reachPlain,
	sift:                siftPlain,
	pairDistancesBytes:  pairDistancesPlain[uint8],
	pairDistancesFloats: pairDistancesPlain[float32],
	gains:               gainsPlain,
	measureGaps:         measureGapsPlain,
	measureMargins:      measureMarginsPlain,
	shrinkGaps:          shrinkGapsPlain,
	shrinkMargins:       shrinkMarginsPlain,
	mergeGaps:           mergeGapsPlain,
}
