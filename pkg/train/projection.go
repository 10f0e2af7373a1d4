package train

import (
	"cmp"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/pca"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// ProjectionOptions says how to learn a PCA. Dim and Exact follow from the data, and so does an empty Metric.
type ProjectionOptions struct {
	pca.Rules
	Simulation
	// AllowsFewer lowers Dims to the data's dimension, where that is less.
	AllowsFewer bool
}

// Projection learns the principal axes of all the nodes' vectors.
func Projection(data *Data, o ProjectionOptions) (*model.Projection, error) {
	if err := o.learnRecipe(data, o.Seed); err != nil {
		return nil, err
	}
	if err := o.complete(data, o.holders(data)); err != nil {
		return nil, err
	}
	const usualRounds = 6
	rounds, reportBytes := min(usualRounds, 1+o.Iterations), o.ReportBytes()
	if o.IsPrivate() {
		rounds, reportBytes = o.PrivateRounds(), o.PrivateReportBytes()
	}
	final, training, err := o.runTask(data, job{o.simulated(o.tasks(), data, o.Seed), rounds, reportBytes, o.Seed})
	if err != nil {
		return nil, err
	}
	return o.model(data, final, o.holders(data), training, o.stage(data, o.settings()))
}

func (o *ProjectionOptions) complete(data *Data, holders int) (err error) {
	if err := o.checkEpsilon(); err != nil {
		return err
	}
	o.Dim = data.Layout.Dim()
	if o.AllowsFewer {
		o.Dims = min(o.Dims, o.Dim)
	}
	o.Exact = holders == 1
	if data.Layout.Recipe() != nil {
		o.Metric = cmp.Or(o.Metric, search.L2) // a table's rows are no directions
	}
	o.Metric, err = data.Table.Metric(o.Metric)
	if err != nil {
		return err
	}
	if err := o.Check(); err != nil {
		return data.Table.Errorf("%w", err)
	}
	if o.Metric != search.L2 {
		return data.recentre(nil)
	}
	return nil
}

func (o ProjectionOptions) tasks() newTask {
	if o.IsPrivate() {
		return privateTasks(o.Epsilon, o.Queries())
	}
	return exactTasks(o.Tasks())
}

func (o ProjectionOptions) outcome(final gossip.State, nodes int, training *model.Training) (m pca.Model, iterations int, err error) {
	if !o.IsPrivate() {
		return o.Outcome(final)
	}
	stage, err := privateOutcome[pca.Stage](final, nodes, training)
	if err == nil {
		m, iterations = o.PrivateOutcome(stage)
	}
	return m, iterations, err
}

func (o ProjectionOptions) model(data *Data, final gossip.State, nodes int, training model.Training, stage table.Stage) (*model.Projection, error) {
	m, iterations, err := o.outcome(final, nodes, &training)
	if err == nil && o.Metric == search.L2 {
		err = data.Layout.CheckPrecision(float64(m.Total))
	}
	if err != nil {
		return nil, data.Table.Errorf("%w", err)
	}
	training.Iterations = iterations
	return &model.Projection{Meta: data.meta(stage), Origin: data.Layout.Origin, Recipe: data.Layout.Recipe(), Model: m, Training: training.After(data.recipeCost)}, nil
}

func (o ProjectionOptions) settings() map[string]any {
	return map[string]any{"dims": o.Dims, "whitening": o.Whitening, "pca_max_iterations": o.Iterations, "pca_tolerance": o.Tolerance, "seed": o.Seed}
}

// ProjectionPart takes all of data as the vectors of one peer among about so many.
func ProjectionPart(data *Data, o ProjectionOptions, nodes int) (Part[*model.Projection], error) {
	if data.raw != nil {
		return rawPart(data, o.Simulation, nodes, func(vectors *Data) (Part[*model.Projection], error) { return ProjectionPart(vectors, o, nodes) })
	}
	if err := data.recentre(nil); err != nil {
		return Part[*model.Projection]{}, err
	}
	if err := o.complete(data, nodes); err != nil {
		return Part[*model.Projection]{}, err
	}
	terms := o.terms("pca", data, o.Metric, o.settings())
	return newPart(data, o.tasks(), terms, func(final gossip.State, leftOut float64) (*model.Projection, error) {
		return o.model(data, final, nodes, model.Training{LeftOut: leftOut}, o.peerStage(nodes, o.settings()))
	}), nil
}

// Missed is the share of the data's own variance that a PCA which was learnt on it misses. It is exact, and so not private.
func (d *Data) Missed(p *model.Projection) float64 { return p.Missed(d.all()) }
