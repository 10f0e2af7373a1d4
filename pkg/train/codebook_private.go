package train

import (
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/kmeans/private"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
)

func (o Options) privateTasks(data *Data) newTask {
	config := private.Config{Rules: o.Rules, Dim: data.Layout.Dim(), Start: o.site(data, 1, nil).Start}
	return privateTasks(o.Epsilon, config.Query)
}

func (o Options) simulatePrivately(data *Data, history *history) (*model.Model, error) {
	reportBytes := 8 * o.K * data.Layout.Dim()
	j := job{o.simulated(o.privateTasks(data), data, o.Seed), min(o.Iterations, faultyIterations), reportBytes, o.Seed}
	final, training, err := o.watchTask(data, j, func(node int, state gossip.State, cost model.Training) {
		if stage := state.(*privacy.State[*private.Stage]).Stage; stage.Iteration > 0 {
			history.record(node, stage.Iteration, stage.Words, kmeans.Cells{}, cost)
		}
	})
	if err != nil {
		return nil, err
	}
	m, err := privateCodebook(final, o.holders(data), training)
	if err != nil {
		return nil, data.Table.Errorf("%w", err)
	}
	return m, nil
}

func privateCodebook(final gossip.State, nodes int, training model.Training) (*model.Model, error) {
	stage, err := privateOutcome[*private.Stage](final, nodes, &training)
	if err != nil {
		return nil, err
	}
	training.Iterations = stage.Iteration
	return &model.Model{Codebooks: []model.Codebook{{Cells: stage.Best}}, Training: training}, nil
}

// MeanError is the true mean squared distance from the vectors to the nearest words of a codebook that was learnt on them.
func (d *Data) MeanError(m *model.Model) float64 {
	_, distortion := kmeans.NewShard(d.all()).Assign(m.Codebooks[0].Words()).Totals()
	return distortion / float64(d.all().Rows())
}
