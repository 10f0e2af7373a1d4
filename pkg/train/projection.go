package train

import (
	"errors"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/pca"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// MaxAxes bounds the eigenproblem that a PCA's collector solves in each round.
const MaxAxes = 2048

// The usual tolerances of a PCA. A round of the central one costs no traffic, so it goes on for longer.
const (
	LeanTolerance    = 5e-3
	CentralTolerance = 1e-4
)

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
	rules, err := o.rules(data, o.holders(data))
	if err != nil {
		return nil, err
	}
	const usualRounds = 6
	final, training, err := o.carryOut(data, job{rules.Tasks(), min(usualRounds, 1+o.Iterations), rules.ReportBytes()})
	if err != nil {
		return nil, err
	}
	p, err := o.outcome(data, rules, final)
	if err != nil {
		return nil, err
	}
	training.Iterations = p.Training.Iterations
	p.Training = training
	p.Meta = table.Meta{Stages: data.Table.Meta.Stages, Space: data.Layout.Space, Similarity: string(rules.Metric)}.After(o.stage(data, o.settings()))
	return p, nil
}

func (o ProjectionOptions) rules(data *Data, holders int) (pca.Rules, error) {
	metric, err := data.Table.Metric(o.Metric)
	switch dim := data.Layout.Dim(); {
	case err != nil:
		return pca.Rules{}, err
	case o.Dims < 1 || o.Dims > MaxAxes || o.Iterations < 2:
		return pca.Rules{}, errors.New("a PCA needs a number of axes within the limit, and two iterations")
	case o.Dims > dim:
		return pca.Rules{}, data.Table.Errorf("its vectors have dimension %d, too few for %d axes", dim, o.Dims)
	}
	return pca.Rules{
		Dim: data.Layout.Dim(), Dims: o.Dims, Metric: metric, Iterations: o.Iterations, Tolerance: o.Tolerance,
		Exact: holders == 1, Seed: o.Seed,
	}, nil
}

func (o ProjectionOptions) outcome(data *Data, rules pca.Rules, final gossip.State) (*model.Projection, error) {
	p := pca.Outcome(final)
	if p.Whitening = o.Whitening; p.Rank() == 0 {
		return nil, data.Table.Errorf("a PCA needs vectors that differ under %s, with a variance below %g", rules.Metric, pca.MaxVariance)
	}
	return p, nil
}

func (o ProjectionOptions) settings() map[string]any {
	return map[string]any{"dims": o.Dims, "whitening": o.Whitening, "pca_max_iterations": o.Iterations, "pca_tolerance": o.Tolerance}
}
