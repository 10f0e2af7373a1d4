package points

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gossipdex/internal/random"
	"gossipdex/pkg/table"
)

// The shape of USCensus1990.
const (
	CensusRows       = 2_458_285
	censusAttributes = 68
)

// Census has the shape of USCensus1990, not its values: a caseid and 68 small whole numbers a row,
// most of them with a few levels. Rows come from classes of very unequal sizes, in a few families.
type Census struct {
	Rows int
	Seed uint64
}

const (
	censusFamilies, censusClasses = 8, 200
	// The chances that a class differs from its family in an attribute, and a row from its class.
	classDiffers, rowDiffers = 0.25, 0.15
)

// Table has the columns caseid and x1 to x68.
func (c Census) Table() table.Table {
	rng := random.New(c.Seed, "classes", 0)
	var levels [censusAttributes]int
	for i := range levels {
		levels[i] = 2 + int(17*math.Pow(rng.Float64(), 3))
	}
	var classes [censusClasses][censusAttributes]uint8
	for class := range classes {
		for i := range levels {
			classes[class][i] = classes[class%censusFamilies][i]
			if class < censusFamilies || rng.Float64() < classDiffers {
				classes[class][i] = drawLevel(levels[i], rng)
			}
		}
	}
	batch := func(first, rows int) table.Batch {
		rng := random.New(c.Seed, "rows", first)
		values := make([]uint8, rows*censusAttributes)
		for row := range rows {
			class := &classes[int(math.Pow(censusClasses+1, rng.Float64()))-1] // Zipf's law
			for i, value := range class {
				if rng.Float32() < rowDiffers {
					value = drawLevel(levels[i], rng)
				}
				values[i*rows+row] = value
			}
		}
		columns := make([]table.Column, censusAttributes)
		for i := range columns {
			columns[i] = table.NewNumbers(fmt.Sprint("x", i+1), values[i*rows:(i+1)*rows])
		}
		return table.NewBatch(columns...)
	}
	return generate(map[string]any{"data": "census", "data_seed": c.Seed}, "caseid", c.Rows, censusAttributes+8, batch)
}

// drawLevel favours the low ones, as "none" and "no" are the commonest answers.
func drawLevel(levels int, rng *rand.Rand) uint8 {
	u := rng.Float64()
	return uint8(float64(levels) * u * u)
}
