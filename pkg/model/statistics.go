package model

import (
	"gossipdex/internal/batch"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// KindEncoder is the kind of a codebook table that has the columns of signature.Statistics too.
const KindEncoder table.Kind = "encoder"

// statistic is one matrix of signature.Statistics, and its column.
type statistic struct {
	column string
	*vec.Matrix
	isScalar bool
}

func statisticsOf(s *signature.Statistics) []statistic {
	return []statistic{
		{"idf", &s.IDF, true}, {"axes", &s.Axes, false}, {"axis_variances", &s.AxisVariances, false},
		{"prior", &s.Prior, true}, {"mean", &s.Mean, false}, {"variances", &s.Variances, false},
	}
}

func statisticsNames() []string {
	return batch.Map(statisticsOf(new(signature.Statistics)), func(s statistic) string { return s.column })
}

func statisticsColumns(s signature.Statistics, origin []float64) (columns []table.Column) {
	for _, part := range statisticsOf(&s) {
		switch {
		case part.Rows() == 0:
		case part.isScalar:
			columns = append(columns, table.NewNumbers(part.column, part.Floats))
		case part.Matrix == &s.Mean:
			columns = append(columns, table.NewVectorsAbout(part.column, s.Mean, origin))
		default:
			columns = append(columns, table.NewVectors(part.column, *part.Matrix))
		}
	}
	return columns
}

// readStatistics takes whichever of the columns b has. Its rows are the given words, of dimension dim.
func readStatistics(b table.Batch, words []uint32, dim int, origin []float64) (s signature.Statistics, err error) {
	for _, part := range statisticsOf(&s) {
		if !b.Has(part.column) {
			continue
		}
		order := make([]int, len(words))
		for row, word := range words {
			order[word] = row
		}
		switch column := b.Column(part.column).Take(order); {
		case part.isScalar:
			part.Dim = 1
			part.Floats, err = table.Numbers[float32](column)
		case part.Matrix == &s.Variances: // squares, which may pass the limit on coordinates
			column, _, err = column.Items()
			if err == nil {
				part.Dim = dim
				part.Floats, err = table.Numbers[float32](column)
			}
		case part.Matrix == &s.Mean:
			s.Mean, err = (&table.Narrowing{Origin: origin}).Vectors(column)
			s.Mean = s.Mean.Widened()
		default:
			*part.Matrix, err = column.Vectors()
			*part.Matrix = part.Widened()
		}
		if err != nil {
			return s, err
		}
	}
	if !s.IsValid(len(words), dim) {
		return s, b.Errorf(-1, "the columns that it adds to the codebook are incomplete, or out of range")
	}
	return s, nil
}
