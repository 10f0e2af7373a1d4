package kernel

import "gossipdex/pkg/kernel/isa"

func routinesFor(level isa.Level) routines {
	return [...]routines{isa.Generic: plain, isa.AVX2: avx2, isa.AVX512: avx512}[level]
}

var avx2 = routines{
	dot:                 dotAVX2,
	squaredDistance:     squaredDistanceAVX2,
	blend:               blendAVX2,
	scale:               scaleAVX2,
	signedSqrt:          signedSqrtAVX2,
	addResidualBytes:    addResidualBytesAVX2,
	addResidualFloats:   addResidualFloatsAVX2,
	addMomentsBytes:     addMomentsBytesAVX2,
	addMomentsFloats:    addMomentsFloatsAVX2,
	finishMoments:       finishMomentsAVX2,
	prefetchLines:       prefetchLines,
	centreWord:          centreWordAVX2,
	roundWord:           roundWordAVX2,
	wordLimit:           64, // VPMADDUBSW saturates above 2 · 255 · 64
	pack:                packAVX2,
	centreBytes:         centreBytesAVX2,
	centreFloats:        centreFloatsAVX2,
	scoreBytes:          scoreBytesAVX2,
	scoreFloats:         scoreFloatsAVX2,
	addDots:             addDotsAVX2,
	reach:               reachAVX2,
	sift:                siftAVX2,
	pairDistancesBytes:  pairDistancesBytesAVX2,
	pairDistancesFloats: pairDistancesFloatsAVX2,
	gains:               gainsAVX2,
	measureGaps:         measureGapsAVX2,
	measureMargins:      measureMarginsAVX2,
	shrinkGaps:          shrinkGapsAVX2,
	mergeGaps:           mergeGapsAVX2,
}

var avx512 = routines{
	dot:                 dotAVX512,
	squaredDistance:     squaredDistanceAVX512,
	blend:               blendAVX512,
	scale:               scaleAVX512,
	signedSqrt:          signedSqrtAVX512,
	addResidualBytes:    addResidualBytesAVX512,
	addResidualFloats:   addResidualFloatsAVX512,
	addMomentsBytes:     addMomentsBytesAVX512,
	addMomentsFloats:    addMomentsFloatsAVX512,
	finishMoments:       finishMomentsAVX512,
	prefetchLines:       prefetchLines,
	centreWord:          centreWordAVX512,
	roundWord:           roundWordAVX512,
	wordLimit:           127,
	pack:                packAVX512,
	centreBytes:         centreBytesAVX512,
	centreFloats:        centreFloatsAVX512,
	scoreBytes:          scoreBytesAVX512,
	scoreFloats:         scoreFloatsAVX512,
	addDots:             addDotsAVX512,
	reach:               reachAVX512,
	sift:                siftAVX512,
	pairDistancesBytes:  pairDistancesBytesAVX512,
	pairDistancesFloats: pairDistancesFloatsAVX512,
	gains:               gainsAVX512,
	measureGaps:         measureGapsAVX512,
	measureMargins:      measureMarginsAVX512,
	shrinkGaps:          shrinkGapsAVX2,
	mergeGaps:           mergeGapsAVX2,
}
