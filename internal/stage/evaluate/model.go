package evaluate

import (
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// The figures of a trained model, and of the trace of its training.
var (
	modelFigures sweep.Catalogue

	mqeFigure               = modelFigures.Add(sweep.Figure{Name: "mqe", Better: sweep.Lower, Label: "MQE"})
	pmmFigure               = modelFigures.Add(sweep.Figure{Name: "pmm", Better: sweep.Lower, Label: "PMM", Noise: 1e-5})
	varianceKeptFigure      = modelFigures.Add(sweep.Figure{Name: "variance_kept", Better: sweep.Higher})
	bytesPerNodeFigure      = modelFigures.Add(sweep.Figure{Name: "bytes_per_node", Better: sweep.Lower, Label: "bytes a node"})
	silhouetteFigure        = modelFigures.Add(sweep.Figure{Name: "silhouette", Better: sweep.Higher, Noise: 1e-6})
	nmiFigure               = modelFigures.Add(sweep.Figure{Name: "nmi", Better: sweep.Higher, Label: "NMI", Noise: 1e-9})
	ariFigure               = modelFigures.Add(sweep.Figure{Name: "ari", Better: sweep.Higher, Label: "ARI", Noise: 1e-9})
	recFigure               = modelFigures.Add(sweep.Figure{Name: "rec", Better: sweep.Lower, Label: "REC", Noise: 1e-9})
	localMQEFigure          = modelFigures.Add(sweep.Figure{Name: "mqe_local", Better: sweep.Lower, Label: "MQE on own data"})
	messagesPerNodeFigure   = modelFigures.Add(sweep.Figure{Name: "messages_per_node", Better: sweep.Lower, Label: "messages a node"})
	busiestNodeFigure       = modelFigures.Add(sweep.Figure{Name: "busiest_node_bytes", Better: sweep.Lower, Label: "bytes from the busiest node"})
	emptyFigure             = modelFigures.Add(sweep.Figure{Name: "empty", Better: sweep.Lower})
	stalledFigure           = modelFigures.Add(sweep.Figure{Name: "stalled", Better: sweep.Lower})
	leftOutFigure           = modelFigures.Add(sweep.Figure{Name: "left_out", Better: sweep.Lower})
	epsilonSpentFigure      = modelFigures.Add(sweep.Figure{Name: "epsilon_spent"})
	iterationsFigure        = modelFigures.Add(sweep.Figure{Name: "iterations"})
	ticksFigure             = modelFigures.Add(sweep.Figure{Name: "ticks"})
	crashedFigure           = modelFigures.Add(sweep.Figure{Name: "crashed"})
	_                       = modelFigures.Add(sweep.Figure{Name: "words"}) // only in a trace
	codebooksFigure         = modelFigures.Add(sweep.Figure{Name: "codebooks"})
	sampledFigure           = modelFigures.Add(sweep.Figure{Name: "codebooks_sampled"})
	silhouetteSampledFigure = modelFigures.Add(sweep.Figure{Name: "silhouette_sampled"})
	labelledFigure          = modelFigures.Add(sweep.Figure{Name: "labelled", Better: sweep.Equal})
)

// describeModel is Describe for a PCA or an encoder model, with what its training cost.
func describeModel(t table.Table) (*Result, error) {
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	t.Batches = table.Of(t.Meta, all).Batches // which can be read again
	r, err := describeRows(t, nil)
	if err != nil {
		return nil, err
	}
	var training model.Training
	if t.Meta.Kind == model.KindEncoder {
		m, err := model.Read(t)
		if err != nil {
			return nil, err
		}
		r.add(sweep.Column("dim", m.Words().Dim))
		training = m.Training
	} else {
		p, err := model.ReadProjection(t)
		if err != nil {
			return nil, err
		}
		r.add(sweep.Column("dim", p.Axes.Dim), sweep.Column("rank", p.Rank()), varianceKeptFigure.Of(p.Kept()))
		training = p.Training
	}
	r.addCost(training)
	r.add(leftOutFigure.Of(training.LeftOut))
	return r, nil
}

func (r *Result) addCost(t model.Training) {
	r.add(iterationsFigure.Of(t.Iterations), messagesPerNodeFigure.Of(t.MessagesPerNode), bytesPerNodeFigure.Of(t.BytesPerNode))
	r.add(busiestNodeFigure.Of(t.BusiestNodeBytes), ticksFigure.Of(t.Ticks), crashedFigure.Of(len(t.Crashed)))
	if t.Epsilon > 0 {
		r.add(epsilonSpentFigure.Of(t.Epsilon))
	}
}
