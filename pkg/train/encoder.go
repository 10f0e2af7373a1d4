package train

import (
	"fmt"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/model"
	"gossipdex/pkg/signature"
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
	if err := o.Codebook.VectorType().Accept(data.vectorType()); err != nil {
		return nil, err
	}
	learning, err := signature.NewLearning(o.For, o.Codebook.Codebooks[0].Cells, o.Axes, o.Iterations)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Codebook.Name, err)
	}
	learning.Exact = o.holders(data) == 1
	if err := data.recentre(o.Codebook.Origin); err != nil {
		return nil, err
	}
	if o.Codebook.IsSpherical() {
		if err := data.rewrite(linalg.UnitRows); err != nil {
			return nil, err
		}
	}
	final, training, err := o.runTask(data, job{learning.Tasks(), learning.Rounds(), learning.ReportBytes(), o.Seed})
	if err != nil {
		return nil, err
	}
	training.Iterations = learning.Rounds()

	settings := map[string]any{"for": o.For.Name, "seed": o.Seed}
	switch o.For.Learns {
	case signature.CellAxes:
		settings["cell_axes"] = learning.Axes
	case signature.Mixture:
		settings["mixture_iterations"] = o.Iterations
	}
	meta := o.Codebook.Meta.After(data.Table.Meta.Stages...).After(o.stage(data, settings))
	if !meta.Space.Known() {
		meta.Space = data.Layout.Space
	}
	return &model.Model{Meta: meta, Origin: o.Codebook.Origin, Codebooks: o.Codebook.Codebooks[:1], Statistics: signature.Learnt(final), Training: training}, nil
}
