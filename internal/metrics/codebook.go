package metrics

import (
	"cmp"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// OfCodebook scores a model on a table, which it holds a few batches at a time.
func OfCodebook(m *model.Model, t table.Table, layout *ingest.VectorLayout, sampleSize int) (Figures, error) {
	score := model.NewScore(m, sampleSize)
	for share, err := range layout.Shares(t) {
		if err = cmp.Or(err, m.VectorType().Accept(layout.Type(t))); err != nil {
			return nil, err
		}
		score.Add(share.Node, share.Vectors)
	}
	if score.Vectors() == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	figures := Figures{{"mqe", score.MQE()}}
	if local, known := score.LocalMQE(); known {
		figures = append(figures, Figure{"mqe_local", local})
	}
	training := m.Training
	return append(figures, Figures{
		{"rec", score.REC()}, {"pmm", score.PMM()}, {"empty", score.Empty()}, {"iterations", training.Iterations},
		{"messages_per_node", training.MessagesPerNode}, {"bytes_per_node", training.BytesPerNode},
		{"busiest_node_bytes", training.BusiestNodeBytes}, {"ticks", training.Ticks},
		{"crashed", len(training.Crashed)}, {"stalled", training.Stalled}, {"left_out", training.LeftOut},
		{"vectors", score.Vectors()}, {"codebooks", len(m.Codebooks)}, {"codebooks_sampled", score.Sampled()},
	}...), nil
}
