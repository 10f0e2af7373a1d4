package train

import (
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/linalg"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Part is one peer's share in learning a model M over a real network, where a driver runs a
// gossip.Lottery on its Task.
type Part[M any] struct {
	Task gossip.Codec
	// Terms is all that peers must agree on, by name.
	Terms map[string]string
	// MaxMessage bounds the bytes of a state, a step or a report.
	MaxMessage int
	// Model gives the same model on every peer that ends with the same state.
	Model func(final gossip.State) (M, error)
}

// PrivateMinCell is Options.MinCell on a real network, unless the vectors AreSignatures.
const PrivateMinCell = 3

// AreSignatures reports whether encode made the vectors, which are then meant to be published.
func (d *Data) AreSignatures() bool { return d.Layout.Space.Fingerprint != "" }

// CodebookPart takes all of data as the vectors of one peer among about so many.
func CodebookPart(data *Data, o Options, nodes int, similarity string) (Part[*model.Model], error) {
	if err := o.checkWords(data, 1); err != nil {
		return Part[*model.Model]{}, err
	}
	// The stream is secret: from the seed, others could tell which vectors went into a candidate.
	s := setup{Options: o, data: data.all(), dim: data.Layout.Dim(), size: nodes, rng: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))}
	task, settings := newLloydTask(s, true), o.ruleSettings()
	terms := termsOf("kmeans", data, settings)
	if terms["metric"] = similarity; o.Start != nil {
		terms["init"] = fmt.Sprintf("%x", xxh3.Hash(wire.Marshal(task.Start())))
	}
	const rowExtras = 64 // a count, a distortion and so on
	rows := max(task.sampleSize(), task.maxWords()+o.K)
	return Part[*model.Model]{task, terms, rows * (4*s.dim + rowExtras), func(final gossip.State) (*model.Model, error) {
		p := final.(*planState)
		if err := p.refusal(o.MinCell); err != nil {
			return nil, err
		}
		if count, _ := p.Best.Totals(); count < float64(o.K) {
			return nil, fmt.Errorf("all peers together gave %.0f vectors, too few for %d words; choose a smaller k", count, o.K)
		}
		m := &model.Model{Codebooks: []model.Codebook{{Cells: p.Best}}, Training: model.Training{Iterations: p.Iteration}}
		m.Meta = peerMeta(data, nodes, similarity, settings)
		return m, nil
	}}, nil
}

// ProjectionPart is like CodebookPart. Every report of a PCA rests on all of a peer's vectors, so
// minCell only refuses a peer that has too few.
func ProjectionPart(data *Data, o ProjectionOptions, nodes, minCell int) (Part[*model.Projection], error) {
	rules, err := o.rules(data, nodes)
	if err != nil {
		return Part[*model.Projection]{}, err
	}
	vectors, counted := data.all(), 0
	for row := 0; row < vectors.Rows() && counted < minCell; row++ {
		if !rules.Metric.IsAngular() || !linalg.IsZero(rules.Metric.Values(vectors.Row(row)).Floats) {
			counted++
		}
	}
	if minCell > 1 && counted < minCell {
		return Part[*model.Projection]{}, data.Table.Errorf("it holds %d vectors, and no statistic of fewer than %d may be sent (see --min-cell)", counted, minCell)
	}
	settings := o.settings()
	settings["seed"] = o.Seed
	terms := termsOf("pca", data, settings)
	terms["metric"] = string(rules.Metric)
	const spareRows = 2 // the mean and the variances
	return Part[*model.Projection]{rules.Tasks()(vectors), terms, 4 * (rules.Width() + spareRows) * rules.Dim, func(final gossip.State) (*model.Projection, error) {
		p, err := o.outcome(data, rules, final)
		if err == nil {
			p.Meta = peerMeta(data, nodes, string(rules.Metric), settings)
		}
		return p, err
	}}, nil
}

func termsOf(task string, data *Data, settings map[string]any) map[string]string {
	space := data.Layout.Space
	terms := map[string]string{"task": task, "dimension": fmt.Sprint(data.Layout.Dim()), "vectors": space.String()}
	if space.Columns != nil { // String abridges them
		terms["columns"] = fmt.Sprintf("%x", xxh3.HashString(fmt.Sprintf("%q", space.Columns)))
	}
	for name, value := range settings {
		terms[name] = fmt.Sprint(value)
	}
	return terms
}

func peerMeta(data *Data, nodes int, similarity string, rules map[string]any) table.Meta {
	settings := map[string]any{"protocol": Lean, "nodes": nodes}
	maps.Copy(settings, rules)
	meta := table.Meta{Stages: data.Table.Meta.Stages, Space: data.Layout.Space, Similarity: similarity}
	return meta.After(table.Stage{Command: "peer train", Settings: settings})
}
