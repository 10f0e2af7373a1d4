package columns

import (
	"math"

	"gossipdex/pkg/ingest/prepare"
)

// kinds counts the cells of a column by what they hold, less those that are missing. The nodes settle by
// these what the column is, as it may be empty on one, or all digits on one and text on the others.
type kinds [kindCount]float64

const (
	numberCells = iota
	wordCells
	otherCells
	kindCount
)

func (s Shard) kinds(column string) (k kinds) {
	for _, rows := range s {
		for value, count := range rows[column].Tallies() {
			switch {
			case value == prepare.Word:
				k[wordCells] += float64(count)
			case value == prepare.Other:
				k[otherCells] += float64(count)
			case !math.IsNaN(value):
				k[numberCells] += float64(count)
			}
		}
	}
	return k
}

// start is the finding on a column before any round.
func start(role prepare.Role) finding {
	switch role {
	case prepare.Number:
		return finding{verdict: awaitsNumbers}
	case prepare.Category:
		return finding{verdict: mayBeCategory}
	}
	return finding{verdict: awaitsKinds}
}

// finding is that on a column whose role is in doubt. Counts up to the floor may be noise alone.
func (k kinds) finding(role prepare.Role, floor float64) finding {
	numbers, words, others := k[numberCells], k[wordCells], k[otherCells]
	isNumeric := numbers > words && words <= floor
	switch {
	case max(numbers, words, others) <= floor && floor == 0:
		return finding{verdict: empty}
	case max(numbers, words, others) <= floor:
		return finding{verdict: faint}
	case others > numbers+words, role == prepare.IfNumber && words > numbers:
		return finding{verdict: unwanted}
	case role == prepare.IfNumber, role == prepare.Text && isNumeric:
		return finding{verdict: awaitsNumbers}
	}
	return finding{verdict: mayBeCategory, isNumeric: isNumeric}
}

// asNoCategory is the finding on a column that might have been one.
func (f finding) asNoCategory(cause verdict) finding {
	if f.isNumeric {
		return finding{verdict: awaitsNumbers}
	}
	return finding{verdict: cause}
}
