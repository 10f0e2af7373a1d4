package train

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/spill"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train/columns"
	"gossipdex/pkg/wire"
)

// rawPart is a peer's share in learning a recipe for raw data, and then a model on the vectors that this gives.
func rawPart[M any](data *Data, s Simulation, nodes int, partOn func(*Data) (Part[M], error)) (Part[M], error) {
	// A job may still be measuring when the run ends, and data then changes.
	r, unsettled, rows := data.raw, *data, slices.Concat(data.raw.shards...)
	widest, err := partOn(data.outline(r.Widest()))
	if err != nil {
		return Part[M]{}, err
	}
	terms := widest.Terms
	delete(terms, "dimension")
	terms["vectors"], terms["columns"] = r.describe()
	for name, value := range data.preparation {
		terms[name] = fmt.Sprint(value)
	}
	task := func(ledger privacy.Ledger) gossip.Codec {
		second := func(outcome gossip.State, isForMeasuring bool) gossip.Codec {
			recipe, _, err := r.recipe(outcome, nodes, new(model.Training))
			if err != nil {
				return nil // Model says why
			}
			vectors := unsettled.outline(recipe)
			if isForMeasuring {
				_ = vectors.follow([]columns.Shard{slices.Clone(rows)}) // Model tells of a full disk
			}
			part, err := partOn(vectors)
			if err != nil {
				return nil
			}
			return part.Task(privacy.After(outcome, ledger))
		}
		first := r.task(s, rows, ledger)
		return &gossip.Sequence{First: first, Then: second, MaxSecondMessage: widest.Task(ledger).MaxMessage()}
	}
	return Part[M]{task, data, terms, func(final gossip.State, leftOut float64) (m M, err error) {
		both := final.(*gossip.SequenceState)
		if err := data.settle(both.First, nodes, model.Training{}); err != nil {
			return m, err
		}
		part, err := partOn(data)
		if err != nil {
			return m, err
		}
		return part.Model(both.Second, leftOut)
	}}, nil
}

// outline is what raw data would be under a recipe, less the vectors.
func (d *Data) outline(recipe *prepare.Recipe) *Data {
	return &Data{Table: d.Table, Layout: d.raw.layout.Following(recipe), store: spill.NewStore(d.store.Budget()), metric: d.metric}
}

// describe gives the columns in short for people, and whole as a hash.
func (r *raw) describe() (abridged, hash string) {
	var fields []string
	for _, field := range r.Fields {
		fields = append(fields, fmt.Sprintf("%s (%s)", field.Name, field.Role))
	}
	return "the columns " + table.Abridge(fields), fmt.Sprintf("%x", xxh3.HashString(fmt.Sprintf("%q %t", fields, r.IsList)))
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
