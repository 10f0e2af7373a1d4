package copies

import (
	"math"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/picture"
)

const (
	// minCoverOfOne and minCoverOfBoth bound the covers of evidence.
	minCoverOfOne, minCoverOfBoth = 0.5, 0.1
	// maxZoom is how much finer one thumbnail may be than the other.
	maxZoom = 8
	// blockCount is about how many blocks an overlap is cut into, unless they would be narrower than minBlockSide.
	blockCount, minBlockSide = 192, 6
	// tinySide is the size below which a picture gets more tolerance, as careless shrinking leaves it full of aliasing.
	tinySide = 96
)

// Variances of a block, in squared grey levels.
const (
	// flat is what rounding leaves in an area without detail.
	flat = 1.5
	// noise is what heavy compression may add or remove.
	noise = 12
)

// tolerance bounds the variance of the difference in a block, as a share of the two thumbnails' own.
type tolerance struct{ toAgree, toDiffer float64 }

var usual, forTiny = tolerance{0.15, 0.2}, tolerance{0.25, 0.45}

// evidence holds shares of an overlap. What is flat in both pictures counts for neither side.
type evidence struct {
	// same has the same detail in both pictures.
	same float64
	// added is where one picture, always the same, has detail that the other lacks, as under a watermark.
	added float64
	// different is all other disagreement.
	different float64
	// The overlap covers these shares of the picture that it fills best, and of the other.
	coverOfOne, coverOfBoth float64
}

// isCopy lets pictures differ only by the square of what they share. So two that share most of their detail may
// differ by a banner, and two that share only a banner may hardly differ at all. Less is allowed where they only partly
// overlap, and to a crop, or a small picture that a logo fills would pass for the corner of a large one.
func (e evidence) isCopy() bool {
	const minShared, costOfAdded, nearlyAll, most = 0.1, 0.25, 0.9, 0.75
	shared := e.same * min(1, e.coverOfOne/nearlyAll)
	allowed := shared * shared * min(1, e.coverOfBoth/most)
	return shared >= minShared && e.different+costOfAdded*e.added <= allowed
}

// score is the share of the detail that is the same.
func (e evidence) score() float64 { return e.same / (e.same + e.added + e.different) }

// compare takes the transform from a to b.
func compare(a, b picture.Gray, t transform) evidence {
	if t.zoom() < 1 {
		a, b, t = b, a, t.inverse()
	}
	if isSound := t.zoom() < maxZoom; !isSound {
		return evidence{}
	}
	o := lay(a, b, t)
	coverOfA := float64(o.area) / float64(len(a.Pix))
	coverOfB := float64(o.area) * t.zoom() * t.zoom() / float64(len(b.Pix))
	coverOfOne, coverOfBoth := max(coverOfA, coverOfB), min(coverOfA, coverOfB)
	if coverOfOne < minCoverOfOne || coverOfBoth < minCoverOfBoth {
		return evidence{}
	}
	o.blur()
	limits := usual
	if max(a.Width, a.Height) < tinySide {
		o.blur()
		limits = forTiny
	}
	side := int(math.Round(math.Sqrt(float64(o.area) / blockCount)))
	e := weigh(o.blocks(max(side, minBlockSide)), limits)
	e.coverOfOne, e.coverOfBoth = coverOfOne, coverOfBoth
	return e
}

func weigh(blocks []block, limits tolerance) evidence {
	const minBlocks = 8
	if len(blocks) < minBlocks {
		return evidence{}
	}
	tones := matchTones(blocks)
	var total, same, different, onlyInA, onlyInB float64
	for _, k := range blocks {
		total += k.weight
		varianceA := tones.contrast * tones.contrast * k.varianceA
		detail := varianceA + k.varianceB
		mismatch := detail - 2*tones.contrast*k.covariance
		isSameShade := tones.miss(k) < shadeTolerance+0.15*math.Sqrt(detail)
		switch {
		case isSameShade && detail > flat && mismatch < limits.toAgree*detail:
			same += k.weight
		case isSameShade && mismatch < limits.toDiffer*detail+noise:
		case varianceA > 2*k.varianceB+flat:
			onlyInA += k.weight
		case k.varianceB > 2*varianceA+flat:
			onlyInB += k.weight
		default:
			different += k.weight
		}
	}
	different += 2 * min(onlyInA, onlyInB)
	return evidence{same: same / total, added: math.Abs(onlyInA-onlyInB) / total, different: different / total}
}

// shadeTolerance is by how many grey levels the means of a flat block may differ.
const shadeTolerance = 6

// toneMap takes a's grey levels to b's: a block's mean by gain and offset, and its detail by contrast.
type toneMap struct{ gain, offset, contrast float64 }

func (m toneMap) miss(k block) float64 { return math.Abs(k.meanB - m.gain*k.meanA - m.offset) }

// matchTones learns a change of brightness and contrast from the blocks whose detail is alike.
func matchTones(blocks []block) toneMap {
	const minCorrelation, minAlike, maxGain = 0.9, 3, 1.67
	alike := slices.DeleteFunc(slices.Clone(blocks), func(k block) bool {
		return min(k.varianceA, k.varianceB) < flat || k.covariance < minCorrelation*math.Sqrt(k.varianceA*k.varianceB)
	})
	if len(alike) < minAlike {
		return toneMap{gain: 1, contrast: 1}
	}
	contrast := median(alike, func(k block) float64 { return math.Sqrt(k.varianceB / k.varianceA) })
	contrast = min(max(contrast, 1/maxGain), maxGain)
	// Blur lowers the contrast too, but leaves the means alone.
	var best toneMap
	leastMiss := math.Inf(1)
	for _, gain := range []float64{1, contrast} {
		m := toneMap{gain, median(alike, func(k block) float64 { return k.meanB - gain*k.meanA }), contrast}
		var miss float64
		for _, k := range blocks {
			miss += min(m.miss(k), shadeTolerance)
		}
		if miss < leastMiss {
			best, leastMiss = m, miss
		}
	}
	return best
}

func median(blocks []block, of func(block) float64) float64 {
	values := batch.Map(blocks, of)
	slices.Sort(values)
	return values[len(values)/2]
}
