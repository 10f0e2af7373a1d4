package train

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/random"
	"gossipdex/internal/spill"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Part is one peer's share in learning a model M over a real network, where a driver runs a
// gossip.ElectedTree on its Task.
type Part[M any] struct {
	// Task takes the ledger of this job on this Data.
	Task func(privacy.Ledger) gossip.Codec
	Data *Data
	// Terms is all that peers must agree on, by name.
	Terms map[string]string
	// Model gives the same model on every peer that ends with the same state, which leaves out a share of them.
	Model func(final gossip.State, leftOut float64) (M, error)
}

func newPart[M any](data *Data, tasks newTask, terms map[string]string, model func(gossip.State, float64) (M, error)) Part[M] {
	return Part[M]{func(ledger privacy.Ledger) gossip.Codec { return tasks(data.all(), ledger) }, data, terms, model}
}

// IsPrivate reports whether the task charges its ledger, which must then outlast a restart.
func (p Part[M]) IsPrivate() bool { return p.Terms["epsilon"] != unlimited }

// CodebookPart takes all of data as the vectors of one peer among about so many.
func CodebookPart(data *Data, o Options, nodes int) (Part[*model.Model], error) {
	if data.raw != nil {
		return rawPart(data, o.Simulation, nodes, func(vectors *Data) (Part[*model.Model], error) { return CodebookPart(vectors, o, nodes) })
	}
	if err := o.check(data, 1); err != nil {
		return Part[*model.Model]{}, err
	}
	// Peers have no origin in common but that of the words that they start from.
	if err := data.recentre(cmp.Or(o.Start, new(model.Model)).Origin); err != nil {
		return Part[*model.Model]{}, err
	}
	terms := o.terms("kmeans", data, data.metric, o.settings())
	delete(terms, "hurry") // users know it by the flag that turns it off
	if o.Hurry {
		terms["tolerance"] += " by default"
	}
	if o.Start != nil {
		terms["init"] = fmt.Sprintf("%x", xxh3.Hash(o.site(data, nodes, nil).Start.Memory()))
	}
	if origin := data.Layout.Origin; origin != nil {
		terms["origin"] = fmt.Sprintf("%x", xxh3.HashString(fmt.Sprint(origin)))
	}
	tasks := exactTasks(func(vec.Blocks) gossip.Codec {
		return distributed.NewTask(o.site(data, nodes, random.New(o.Seed, "sample", 0)), true)
	})
	if o.IsPrivate() {
		tasks = o.privateTasks(data)
	}
	return newPart(data, tasks, terms, func(final gossip.State, leftOut float64) (*model.Model, error) {
		m, err := o.peerCodebook(final, nodes, model.Training{LeftOut: leftOut})
		if err != nil {
			return nil, err
		}
		if err := data.complete(m, o.peerStage(nodes, o.settings())); err != nil {
			return nil, data.Table.Errorf("%w", err)
		}
		return m, nil
	}), nil
}

func (o Options) peerCodebook(final gossip.State, nodes int, training model.Training) (*model.Model, error) {
	if o.IsPrivate() {
		return privateCodebook(final, nodes, training)
	}
	state := final.(*distributed.State)
	if count, _ := state.Best.Totals(); count < float64(o.K) {
		return nil, fmt.Errorf("all peers together gave %.0f vectors, too few for %d words; choose a smaller k", count, o.K)
	}
	training.Iterations = state.Iteration
	return &model.Model{Codebooks: []model.Codebook{{Cells: state.Best}}, Training: training}, nil
}

// Digest tells the vectors from any others. It stays on this machine.
func (d *Data) Digest() []byte {
	if d.raw != nil {
		return d.raw.digest()
	}
	hash := sha256.New()
	for _, block := range d.all() {
		hash.Write(fmt.Appendln(nil, block.Rows(), block.RowBytes())) // a block may be a bag
		hash.Write(block.Memory())
		spill.Trim()
	}
	return hash.Sum(nil)
}

func (s Simulation) terms(task string, data *Data, metric search.Metric, settings map[string]any) map[string]string {
	space := data.Layout.Space
	terms := map[string]string{"task": task, "dimension": fmt.Sprint(data.Layout.Dim()), "vectors": space.String(), "metric": string(metric), "epsilon": unlimited}
	if s.IsPrivate() {
		terms["epsilon"] = fmt.Sprint(s.Epsilon)
	}
	if space.Columns != nil { // String abridges them
		terms["columns"] = fmt.Sprintf("%x", xxh3.HashString(fmt.Sprintf("%q", space.Columns)))
	}
	for name, value := range settings {
		terms[name] = fmt.Sprint(value)
	}
	return terms
}

func (s Simulation) peerStage(nodes int, settings map[string]any) table.Stage {
	settings["protocol"], settings["nodes"] = Lean.Name, nodes
	if s.IsPrivate() {
		settings["epsilon"] = s.Epsilon
	}
	return table.Stage{Command: "peer train", Settings: settings}
}
