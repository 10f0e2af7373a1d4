package train

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/batch"
	"gossipdex/internal/spill"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train/columns"
	"gossipdex/pkg/wire"
)

// rawJob is a peer's share in learning a recipe for raw data, and then a model M on the vectors that this gives.
type rawJob[M any] struct {
	Simulation
	nodes int
	// unsettled and rows stay as they were loaded, since a stale Measure may still run when the data is settled.
	unsettled Data
	rows      columns.Shard
	// partOn is the peer's share in the model, once there are vectors.
	partOn func(*Data) (Part[M], error)
}

func rawPart[M any](data *Data, s Simulation, nodes int, partOn func(*Data) (Part[M], error)) (Part[M], error) {
	j := rawJob[M]{s, nodes, *data, slices.Concat(data.raw.shards...), partOn}
	widest, err := partOn(j.outline(data.raw.Widest()))
	if err != nil {
		return Part[M]{}, err
	}
	task := func(ledger privacy.Ledger) gossip.Codec {
		return &gossip.Sequence{
			First: j.unsettled.raw.task(s, j.rows, ledger),
			Then: func(outcome gossip.State, isForMeasuring bool) gossip.Codec {
				return j.second(outcome, isForMeasuring, ledger)
			},
			MaxSecondMessage: widest.Task(ledger).MaxMessage(),
		}
	}
	finish := func(final gossip.State, leftOut float64) (M, error) {
		return j.model(data, final.(*gossip.SequenceState), leftOut)
	}
	return Part[M]{task, data, j.terms(widest.Terms), finish}, nil
}

// outline is what the data would be under a recipe, less the vectors.
func (j rawJob[M]) outline(recipe *prepare.Recipe) *Data {
	d := j.unsettled
	return &Data{Table: d.Table, Layout: d.raw.layout.Following(recipe), store: spill.NewStore(d.store.Budget()), metric: d.metric}
}

// terms puts the columns and their preparation in place of the vectors, in those of the model.
func (j rawJob[M]) terms(terms map[string]string) map[string]string {
	r := j.unsettled.raw
	names := batch.Map(r.Fields, func(field prepare.Field) string { return field.Name })
	delete(terms, "dimension")
	terms["vectors"] = table.Space{Columns: names}.String()
	terms["columns"] = fmt.Sprintf("%x", xxh3.HashString(fmt.Sprintf("%q %t", r.Fields, r.IsList)))
	for name, value := range j.unsettled.preparation {
		terms[name] = fmt.Sprint(value)
	}
	return terms
}

// second is the model's task. There is none after an error, which every peer meets again in model, and tells there.
func (j rawJob[M]) second(outcome gossip.State, isForMeasuring bool, ledger privacy.Ledger) gossip.Codec {
	recipe, _, err := j.unsettled.raw.recipe(outcome, j.nodes, new(model.Training))
	if err != nil {
		return nil
	}
	data := j.outline(recipe)
	if isForMeasuring {
		_ = data.follow([]columns.Shard{slices.Clone(j.rows)}) // with a full disk, the vectors stay in memory
	}
	part, err := j.partOn(data)
	if err != nil {
		return nil
	}
	return part.Task(privacy.After(outcome, ledger))
}

// model settles the data too.
func (j rawJob[M]) model(data *Data, final *gossip.SequenceState, leftOut float64) (m M, err error) {
	if err := data.settle(final.First, j.nodes, model.Training{}); err != nil {
		return m, err
	}
	part, err := j.partOn(data)
	if err != nil {
		return m, err
	}
	return part.Model(final.Second, leftOut)
}

func (r *raw) digest() []byte {
	hash := sha256.New()
	for _, rows := range slices.Concat(r.shards...) {
		for _, field := range r.Fields {
			hash.Write(wire.Marshal(rows[field.Name]))
		}
	}
	return hash.Sum(nil)
}
