package kernel

import "gossipdex/pkg/kernel/isa"

// routinesFor starts from the plain twins, which stay in force for any routine without assembly.
func routinesFor(level isa.Level) routines {
	r := plain
	if level == isa.Generic {
		return r
	}
	r.dot, r.squaredDistance = dotNEON, squaredDistanceNEON
	r.blend, r.scale, r.signedSqrt = blendNEON, scaleNEON, signedSqrtNEON
	r.addResidualBytes, r.addResidualFloats = addResidualBytesNEON, addResidualFloatsNEON
	r.addMomentsBytes, r.addMomentsFloats, r.finishMoments = addMomentsBytesNEON, addMomentsFloatsNEON, finishMomentsNEON
	r.largestGap, r.narrow, r.restore = largestGapNEON, narrowNEON, restoreNEON
	r.centreWord, r.widenRange, r.pack, r.centreFloats = centreWordNEON, widenRangeNEON, packNEON, centreFloatsNEON
	r.scoreFloats, r.addDots = scoreFloatsNEON, addDotsNEON
	r.reach, r.sift, r.gains = reachNEON, siftNEON, gainsNEON
	r.pairDistancesBytes, r.pairDistancesFloats = pairDistancesBytesNEON, pairDistancesFloatsNEON
	r.measureGaps, r.measureMargins = measureGapsNEON, measureMarginsNEON
	r.shrinkGaps, r.mergeGaps = shrinkGapsNEON, mergeGapsNEON

	// These three go together. SDOT wants both factors signed, so centreBytes leaves x-128 in the
	// panel, and roundWord returns q·(centre-128). scoreBytes then reaches the twin's q·(x-centre).
	r.roundWord, r.centreBytes, r.scoreBytes = roundWordNEON, centreBytesNEON, scoreBytesNEON
	if level == isa.DotProd {
		r.centreBytes, r.scoreBytes = centreBytesDotProd, scoreBytesDotProd
	}
	return r
}

// asm/neon reads these declarations, and needs every parameter and result named.

func dotNEON(a, b []float32) (sum float32)
func squaredDistanceNEON(a, b []float32) (sum float32)
func blendNEON(dst, src []float32, t float32)
func scaleNEON(x []float32, s float32)
func signedSqrtNEON(x []float32)
func addResidualBytesNEON(sum []float32, x []uint8, word []float32)
func addResidualFloatsNEON(sum, x, word []float32)
func addMomentsBytesNEON(squares []float64, sums []int32, moves []Move, x []uint8, width, dim, ahead int)
func addMomentsFloatsNEON(squares, sums []float64, moves []Move, x, origins []float32, dim, ahead int)
func finishMomentsNEON(mean []float32, sum []float64, origin, word []float32, count, share float64) (extra float64)

func largestGapNEON(a, b []float32) (largest float32)
func narrowNEON(steps []uint8, x, known []float32, inverse float32)
func restoreNEON(dst, known []float32, steps []uint8, unit float32)

func centreWordNEON(out, word, centre []float32) (squares, largest float32)
func widenRangeNEON(low, high, x []float32)
func roundWordNEON(out []int8, x, centre []float32, step, inverse float32) (lost float32, squares, dot int32)

func packNEON(panel []byteLine, at *starts, offset int)
func centreBytesNEON(norms *line, panel []byteLine, centre []uint8)
func centreBytesDotProd(norms *line, panel []byteLine, centre []uint8)
func centreFloatsNEON(norms *line, panel []line, centre []float32)
func scoreBytesNEON(scores []line, list []int32, panel []byteLine, words []int8, stride int, terms []term, lowest *line, ahead []uintptr)
func scoreBytesDotProd(scores []line, list []int32, panel []byteLine, words []int8, stride int, terms []term, lowest *line, ahead []uintptr)
func scoreFloatsNEON(scores []line, list []int32, panel []line, words []float32, stride int, terms []term, lowest *line, ahead []uintptr)
func addDotsNEON(scores []line, list []int32, panel []line, words []float32, stride int, ahead []uintptr)

func reachNEON(radius, limit, floor, lowest, norms *line, s *slack)
func siftNEON(sets []setLine, place *[PanelRows]int32, scores []line, limit *line, most int32) (crowded uint64)
func pairDistancesBytesNEON(out []float32, pairs []pair, at *starts, words []float32, dim int)
func pairDistancesFloatsNEON(out []float32, pairs []pair, at *starts, words []float32, dim int)
func gainsNEON(out []float32, scores []line, ceiling, weight *line)

func measureGapsNEON(gaps []uint16, scores []line, list []int32, terms []term, floor, radius *line, tiny, understate, perUnit float32)
func measureMarginsNEON(margin *line, scores []line, floor, radius *line, understate, keep float32)
func shrinkGapsNEON(closed []uint64, gaps, drift []uint16, rise int)
func mergeGapsNEON(dst, src []uint16)
