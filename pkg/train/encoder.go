package train

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// EncoderOptions says how to learn what an encoder needs.
type EncoderOptions struct {
	Simulation
	For      signature.Kind
	Codebook *model.Model
	// Axes and Iterations are those of signature.Learning. No axes means the usual number.
	Axes, Iterations int
	Seed             uint64
}

// Encoder returns the codebook with the statistics that an encoder needs of the bags from LoadBags.
func Encoder(data *Data, o EncoderOptions) (*model.Model, error) {
	learning, err := o.prepare(data, o.holders(data))
	if err != nil {
		return nil, err
	}
	reportBytes := learning.ReportBytes()
	if o.IsPrivate() {
		reportBytes = learning.PrivateReportBytes()
	}
	final, training, err := o.runTask(data, job{o.simulated(o.tasks(learning), data, o.Seed), learning.Rounds(), reportBytes, o.Seed})
	if err != nil {
		return nil, err
	}
	return o.model(data, learning, final, o.holders(data), training, o.stage(data, o.settings(learning)))
}

// EncoderPart takes all of data as the bags of one peer among about so many.
func EncoderPart(data *Data, o EncoderOptions, nodes int) (Part[*model.Model], error) {
	learning, err := o.prepare(data, nodes)
	if err != nil {
		return Part[*model.Model]{}, err
	}
	terms := o.terms("encoder", data, search.Metric(o.Codebook.Meta.Similarity), o.settings(learning))
	terms["codebook"] = fingerprint(o.Codebook)
	return newPart(data, o.tasks(learning), terms, func(final gossip.State, leftOut float64) (*model.Model, error) {
		return o.model(data, learning, final, nodes, model.Training{LeftOut: leftOut}, o.peerStage(nodes, o.settings(learning)))
	}), nil
}

// prepare checks the options, and makes the vectors like those that the codebook was learnt on.
func (o EncoderOptions) prepare(data *Data, holders int) (signature.Learning, error) {
	if err := cmp.Or(o.checkEpsilon(), o.Codebook.VectorType().Accept(data.vectorType())); err != nil {
		return signature.Learning{}, err
	}
	learning, err := signature.NewLearning(o.For, o.Codebook.Codebooks[0].Cells, o.Axes, o.Iterations)
	if err != nil {
		return learning, fmt.Errorf("%s: %w", o.Codebook.Name, err)
	}
	learning.Exact = holders == 1
	err = data.recentre(o.Codebook.Origin)
	if err == nil && o.Codebook.IsSpherical() {
		err = data.rewrite(linalg.UnitRows)
	}
	return learning, err
}

func (o EncoderOptions) settings(learning signature.Learning) map[string]any {
	settings := map[string]any{"for": o.For.Name, "seed": o.Seed}
	switch o.For.Learns {
	case signature.CellAxes:
		settings["cell_axes"] = learning.Axes
	case signature.Mixture:
		settings["mixture_iterations"] = o.Iterations
	}
	// The model's Training is this run's alone. Where either run was private, its stage tells of both.
	if spent := spentOn(o.Codebook); spent != unlimited || o.IsPrivate() {
		settings[codebookEpsilon], settings["epsilon"] = spent, unlimited
		if o.IsPrivate() {
			settings["epsilon"] = o.Epsilon
		}
	}
	return settings
}

const codebookEpsilon, unlimited = "codebook_epsilon", "inf"

// spentOn is the ε of a model's words, which may have come by way of another encoder's model.
func spentOn(m *model.Model) any {
	if stages := m.Meta.Stages; !m.Statistics.IsEmpty() && len(stages) > 0 {
		return cmp.Or[any](stages[len(stages)-1].Settings[codebookEpsilon], unlimited)
	}
	if m.Training.Epsilon == 0 {
		return unlimited
	}
	return m.Training.Epsilon
}

func (o EncoderOptions) tasks(learning signature.Learning) newTask {
	if o.IsPrivate() {
		return privateTasks(o.Epsilon, learning.Queries())
	}
	return exactTasks(learning.Tasks())
}

func (o EncoderOptions) outcome(final gossip.State, nodes int, training *model.Training) (signature.Statistics, error) {
	if !o.IsPrivate() {
		return signature.Learnt(final), nil
	}
	stage, err := privateOutcome[signature.Stage](final, nodes, training)
	if err != nil {
		return signature.Statistics{}, err
	}
	return stage.Statistics(), nil
}

func (o EncoderOptions) model(data *Data, learning signature.Learning, final gossip.State, nodes int, training model.Training, stage table.Stage) (*model.Model, error) {
	statistics, err := o.outcome(final, nodes, &training)
	if err != nil {
		return nil, data.Table.Errorf("%w", err)
	}
	training.Iterations = learning.Rounds()
	meta := o.Codebook.Meta.After(data.Table.Meta.Stages...).After(stage)
	if !meta.Space.Known() {
		meta.Space = data.Layout.Space
	}
	return &model.Model{Meta: meta, Origin: o.Codebook.Origin, Codebooks: o.Codebook.Codebooks[:1], Statistics: statistics, Training: training}, nil
}

// fingerprint covers all of a codebook that an encoder's statistics depend on.
func fingerprint(codebook *model.Model) string {
	cells := codebook.Codebooks[0].Cells
	return fmt.Sprintf("%x", xxh3.Hash(wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.Float32s(cells.Mean...)
		e.Float64s(slices.Concat(cells.Count, cells.Distortion, codebook.Origin)...)
	}))))
}

// Misfit says how an encoder that was learnt on the data fits it. It is exact, and so not private. It is empty for
// the idf, as one node's images cannot show its error.
func (d *Data) Misfit(m *model.Model, kind signature.Kind) string {
	codebook := signature.NewCodebook(m.Codebooks[0].Cells, m.Statistics)
	switch kind.Learns {
	case signature.CellAxes:
		axes := signature.JudgedAxes(m.Statistics.AxisVariances.Dim, d.Layout.Dim())
		return fmt.Sprintf("the cells' first %d axes truly miss %.1f%% of its residuals", axes, 100*codebook.Missed(d.all(), axes))
	case signature.Mixture:
		return fmt.Sprintf("its true squared error is %.3g times the Gaussians' variances", codebook.Scatter(d.all()))
	default:
		return ""
	}
}
