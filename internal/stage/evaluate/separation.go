package evaluate

import (
	"fmt"
	"math"

	"gossipdex/internal/batch"
	"gossipdex/internal/clustering"
	"gossipdex/internal/labels"
	"gossipdex/internal/parallel"
	"gossipdex/internal/report/sweep"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// assigner gives vectors the words that encode assign would.
type assigner struct {
	model *model.Model
	words *kernel.Quantizer
}

func newAssigner(m *model.Model) assigner {
	return assigner{m, kernel.NewQuantizer(m.Codebooks[0].Words())}
}

func (a assigner) assign(x vec.Matrix) []int32 {
	const pieceRows = 2048
	words := make([]int32, x.Rows())
	parallel.For(vec.CeilDiv(len(words), pieceRows), func(_, piece int) {
		lo, hi := piece*pieceRows, min((piece+1)*pieceRows, len(words))
		a.words.Nearest(a.model.AsLearnt(x.Slice(lo, hi)), words[lo:hi], nil)
	})
	return words
}

// UsualSilhouettes is the size of a sample that takes little time beside the error. Its work grows as
// its square, times the dimension.
func UsualSilhouettes(dim int) int {
	const size, upToDim = 2000, 512
	return int(size * math.Sqrt(upToDim/float64(max(dim, upToDim))))
}

// addSilhouette gives the figure where it is defined, and a table of the sample.
func (r *Result) addSilhouette(t table.Table, a assigner, sample *clustering.Sample, all int) {
	vectors, places := sample.Taken()
	words := a.assign(vectors)
	silhouettes := clustering.Silhouettes(a.model.AsLearnt(vectors), words)
	column := table.NewNulls(silhouetteFigure.Name, len(words))
	if silhouettes != nil {
		r.add(silhouetteFigure.Of(mean(silhouettes)), silhouetteSampledFigure.Of(len(words)))
		column = table.NewNumbers(silhouetteFigure.Name, silhouettes)
	}
	if lone := loners(words); silhouettes != nil && len(words) < all && 10*lone > len(words) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: %d of the %d sampled vectors are alone in their cells, which draws the silhouette to 0; raise --silhouette-sample",
			t.Name, lone, len(words)))
	}
	r.Sample = table.Of(table.Meta{}, table.NewBatch(
		table.NewNumbers("position", batch.Map(places, func(place int) int64 { return int64(place) })),
		table.NewNumbers(model.WordColumn, vec.Reinterpret[uint32](words)), column))
}

// loners is the number of words that stand once.
func loners(words []int32) (count int) {
	sizes := map[int32]int{}
	for _, word := range words {
		sizes[word]++
	}
	for _, size := range sizes {
		if size == 1 {
			count++
		}
	}
	return count
}

// countLabels gives each vector of a bag the bag's label, and leaves out rows that have none.
func countLabels(agreement *clustering.Agreement, rowLabels []string, v ingest.Vectors, words []int32) {
	for row, label := range rowLabels {
		label = ingest.CategoryName(label)
		if label == prepare.Missing {
			continue
		}
		for _, word := range words[v.Offsets[row]:v.Offsets[row+1]] {
			agreement.Add(word, label, 1)
		}
	}
}

func (r *Result) addAgreement(t table.Table, rule labels.Rule, agreement *clustering.Agreement) error {
	if agreement.Total() == 0 {
		return t.Errorf("--labels %s gives no vector a label", rule)
	}
	r.add(nmiFigure.Of(agreement.NMI()), ariFigure.Of(agreement.ARI()), labelledFigure.Of(agreement.Total()), sweep.Column("labels", string(rule)))
	return nil
}
