package evaluate

import (
	"cmp"

	"gossipdex/internal/clustering"
	"gossipdex/internal/labels"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// CodebookOptions say how closely a codebook is looked at.
type CodebookOptions struct {
	// Codebooks is how many nodes' codebooks the error and the disagreement are means over.
	Codebooks int
	// Silhouettes is how many vectors are drawn for the silhouette, by Seed.
	Silhouettes int
	Seed        uint64
	// Labels, if set, are compared with the words.
	Labels labels.Rule
}

// Codebook scores a model on a table, which it holds a few batches at a time.
func Codebook(m *model.Model, t table.Table, layout *ingest.VectorLayout, o CodebookOptions) (*Result, error) {
	// Words that were learnt without an origin must not hide their error behind the data's rounding.
	layout.Origin = m.Origin
	layout.Chooses = m.Origin == nil && !m.IsSpherical()
	s := scoring{CodebookOptions: o, model: m, data: t, layout: layout, sample: clustering.NewSample(o.Silhouettes, o.Seed)}
	for b, err := range t.Batches {
		if err == nil {
			err = s.add(b)
		}
		if err != nil {
			return nil, err
		}
	}
	return s.result()
}

// scoring is one pass of Codebook.
type scoring struct {
	CodebookOptions
	model  *model.Model
	data   table.Table
	layout *ingest.VectorLayout
	// score and assigner wait for the first vectors, which may choose an origin.
	score     *model.Score
	assigner  assigner
	sample    *clustering.Sample
	agreement clustering.Agreement
}

func (s *scoring) add(b table.Batch) error {
	v, err := s.layout.Read(b)
	if err := cmp.Or(err, s.model.VectorType().Accept(s.layout.Type(s.data))); err != nil {
		return err
	}
	shares, err := v.Shares(b)
	if err != nil || v.Rows() == 0 {
		return err
	}
	if s.score == nil {
		recentred := s.model.Recentred(s.layout.Origin)
		s.score = model.NewScore(recentred, s.Codebooks)
		s.assigner = newAssigner(recentred)
	}
	for _, share := range shares {
		s.score.Add(share.Node, share.Vectors)
	}
	s.sample.Add(v.Matrix)
	if s.Labels == "" {
		return nil
	}
	rowLabels, err := s.Labels.Of(s.data, b)
	if err == nil {
		countLabels(&s.agreement, rowLabels, v, s.assigner.assign(v.Matrix))
	}
	return err
}

func (s *scoring) result() (*Result, error) {
	m, t, score := s.model, s.data, s.score
	if score == nil {
		return nil, t.Errorf("it holds no vectors")
	}
	if err := s.layout.CheckPrecision(score.MQE()); err != nil && !m.IsSpherical() {
		return nil, t.Errorf("%w", err)
	}
	r := newResult(t.Meta.After(m.Meta.Stages...), mqeFigure.Of(score.MQE()))
	if local, known := score.LocalMQE(); known {
		r.add(localMQEFigure.Of(local))
	}
	r.add(recFigure.Of(score.REC()), pmmFigure.Of(score.PMM()), emptyFigure.Of(score.Empty()))
	r.addSilhouette(t, s.assigner, s.sample, score.Vectors())
	if s.Labels != "" {
		if err := r.addAgreement(t, s.Labels, &s.agreement); err != nil {
			return nil, err
		}
	}
	r.addCost(m.Training)
	r.add(stalledFigure.Of(m.Training.Stalled), leftOutFigure.Of(m.Training.LeftOut))
	r.add(vectorsFigure.Of(score.Vectors()), codebooksFigure.Of(len(m.Codebooks)), sampledFigure.Of(score.Sampled()))
	return r, nil
}
