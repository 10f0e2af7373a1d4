package train

import (
	"errors"

	"gossipdex/pkg/model"
	"gossipdex/pkg/pca"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// MaxAxes bounds the eigenproblem that a PCA's collector solves in each round.
const MaxAxes = 2048

// ProjectionOptions says how to learn a PCA.
type ProjectionOptions struct {
	Run
	// Dims, Iterations and Tolerance are those of pca.Rules.
	Dims, Iterations int
	Tolerance        float64
	// Metric, if empty, is the table's own.
	Metric search.Metric
	// Whitening is that of model.Projection.
	Whitening float64
}

// Projection learns the principal axes of all the nodes' vectors.
func Projection(data *Data, o ProjectionOptions) (*model.Projection, error) {
	metric, err := search.MetricOf(data.Table, o.Metric)
	switch dim := data.Layout.Dim(); {
	case err != nil:
		return nil, err
	case o.Dims < 1 || o.Dims > MaxAxes || o.Iterations < 2:
		return nil, errors.New("a PCA needs a number of axes within the limit, and two iterations")
	case o.Dims > dim:
		return nil, data.Table.Errorf("its vectors have dimension %d, too few for %d axes", dim, o.Dims)
	}
	rules := pca.Rules{
		Dim: data.Layout.Dim(), Dims: o.Dims, Metric: metric, Iterations: o.Iterations, Tolerance: o.Tolerance,
		Exact: o.holders(data) == 1, Seed: o.Seed,
	}
	const usualRounds = 6
	final, training, err := o.carryOut(data, job{rules.Tasks(), min(usualRounds, 1+o.Iterations), rules.ReportBytes()})
	if err != nil {
		return nil, err
	}
	p := pca.Outcome(final)
	if p.Rank() == 0 {
		return nil, data.Table.Errorf("a PCA needs vectors that differ under %s, with a variance below %g", metric, pca.MaxVariance)
	}
	training.Iterations = p.Training.Iterations
	p.Training, p.Whitening = training, o.Whitening
	p.Meta = table.Meta{Stages: data.Table.Meta.Stages, Space: data.Layout.Space, Similarity: string(metric)}.After(o.stage(data, map[string]any{
		"dims": o.Dims, "whitening": o.Whitening, "pca_max_iterations": o.Iterations, "pca_tolerance": o.Tolerance,
	}))
	return p, nil
}
