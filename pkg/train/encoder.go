package train

import (
	"cmp"
	"fmt"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// maxEncoderNumbers bounds K × dimension², the size of the covariances behind the cells' axes.
const maxEncoderNumbers = 1 << 27

// vlatAxes keeps a VLAT signature to 560 coordinates a word, where SIFT would give 8,384.
const vlatAxes = 32

// EncoderOptions says how to learn what an encoder needs.
type EncoderOptions struct {
	Run
	For      signature.Kind
	Codebook *model.Model
	// Axes and Iterations are those of signature.Learning. No axes means the usual number.
	Axes, Iterations int
}

// LoadBags is Load with a block for each bag that is not empty.
func LoadBags(t table.Table, layout *ingest.VectorLayout) (*Data, error) {
	t, layout, err := ingest.AsBags(t, layout)
	if err != nil {
		return nil, err
	}
	sizes := map[uint32][]int{}
	t, err = t.Map(func(b table.Batch) (table.Batch, error) {
		_, offsets, err := b.Column(layout.Columns[0]).Items()
		if err != nil || b.Rows() == 0 {
			return b, nil //nolint:nilerr // Load says it better
		}
		nodes, err := ingest.Nodes(b)
		for row, node := range nodes {
			if size := offsets[row+1] - offsets[row]; size > 0 {
				sizes[node] = append(sizes[node], size)
			}
		}
		return b, err
	})
	if err != nil {
		return nil, err
	}
	data, err := Load(t, layout)
	if err != nil {
		return nil, err
	}
	for i, blocks := range data.Shards {
		data.Shards[i] = cut(blocks, sizes[data.Nodes[i]])
	}
	return data, nil
}

// cut divides blocks into pieces of the given sizes, none of which straddles two.
func cut(blocks vec.Blocks, sizes []int) (pieces vec.Blocks) {
	for _, block := range blocks {
		for lo := 0; lo < block.Rows(); lo, sizes = lo+sizes[0], sizes[1:] {
			pieces = append(pieces, block.Slice(lo, lo+sizes[0]))
		}
	}
	return pieces
}

// Encoder returns the codebook with the statistics that an encoder needs of the bags from LoadBags.
func Encoder(data *Data, o EncoderOptions) (*model.Model, error) {
	if err := o.Codebook.Accept(data.Table, data.Layout); err != nil {
		return nil, err
	}
	words, settings := o.Codebook.Words(), map[string]any{"for": o.For}
	learning := signature.Learning{For: o.For, Codebook: o.Codebook.Codebooks[0], Iterations: o.Iterations, Exact: o.holders(data) == 1}
	switch o.For {
	case signature.KindVLAD:
		learning.Axes = cmp.Or(o.Axes, words.Dim)
	case signature.KindVLAT:
		learning.Axes = cmp.Or(o.Axes, min(vlatAxes, words.Dim))
	case signature.KindFisher:
		settings["mixture_iterations"] = o.Iterations
	}
	switch {
	case !slices.Contains(signature.Kinds, o.For) || learning.Rounds() < 1:
		return nil, fmt.Errorf("the encoder must be one of %v, and iterations at least 1", signature.Kinds)
	case learning.Axes > words.Dim:
		return nil, fmt.Errorf("%s: its words have dimension %d, too few for %d axes", o.Codebook.Name, words.Dim, learning.Axes)
	case learning.Axes > 0 && (words.Dim > MaxAxes || len(words.Floats)*words.Dim > maxEncoderNumbers):
		return nil, fmt.Errorf("%s: k × dimension² is %d × %d², past the limit of %d, or the dimension past %d", o.Codebook.Name, words.Rows(), words.Dim, maxEncoderNumbers, MaxAxes)
	case learning.Axes > 0:
		settings["cell_axes"] = learning.Axes
	}
	if o.Codebook.IsSpherical() {
		if err := data.rewrite(linalg.UnitRows); err != nil {
			return nil, err
		}
	}
	final, training, err := o.carryOut(data, job{learning.Tasks(), learning.Rounds(), learning.ReportBytes()})
	if err != nil {
		return nil, err
	}
	training.Iterations = learning.Rounds()
	meta := o.Codebook.Meta.After(data.Table.Meta.Stages...).After(o.stage(data, settings))
	if !meta.Space.Known() {
		meta.Space = data.Layout.Space
	}
	return &model.Model{Meta: meta, Codebooks: o.Codebook.Codebooks[:1], Statistics: signature.Learnt(final), Training: training}, nil
}
