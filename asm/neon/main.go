// Command neon writes the arm64 assembly of pkg/kernel and pkg/sift/internal/simd. A routine's contract stands beside
// its plain twin in those packages, and its parameters are read from its declaration there.
//
// avo has no arm64, so this is also a small assembler: see program.go, operands.go and instructions.go.
package main

import "log"

//go:generate go run .

func main() {
	for stem, routines := range map[string]func(){
		"../../pkg/kernel/routines_arm64":             kernelRoutines,
		"../../pkg/sift/internal/simd/assembly_arm64": siftRoutines,
	} {
		if err := generate(stem, routines); err != nil {
			log.Fatal(err)
		}
	}
}

func kernelRoutines() {
	dot()
	squaredDistance()
	blend()
	scale()
	signedSqrt()
	addResidual(bytes)
	addResidual(floats)
	addMomentsBytes()
	addMomentsFloats()
	finishMoments()
	largestGap()
	narrow()
	restore()
	centreWord()
	widenRange()
	roundWord()
	pack()
	centreBytes("NEON", addSquaresByWidening)
	centreBytes("DotProd", func(sum, v vector) { udot(sum, v, v) })
	centreFloats()
	score("scoreBytesNEON", bytes, multiplyByWidening)
	score("scoreBytesDotProd", bytes, multiplyBy(sdotFirst))
	score("scoreFloatsNEON", floats, multiplyBy(fmlaFirst))
	addDots()
	reach()
	sift()
	pairDistances(bytes)
	pairDistances(floats)
	gains()
	measureGaps()
	measureMargins()
	shrinkGaps()
	mergeGaps()
}

func siftRoutines() {
	double()
	blurDown()
	blurAcross()
	everyOther()
	markExtrema()
	resample()
	polar()
	vote()
	pool()
	quantize()
}
