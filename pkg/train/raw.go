package train

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gossipdex/internal/spill"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train/columns"
	"gossipdex/pkg/vec"
)

// Preparation says how the numbers of a mixed table become coordinates.
type Preparation struct {
	// Categories are those that the layout was found with.
	Categories []string
	Scale      columns.Scale
	// FillsMissing lets a column's mean stand in for a missing number, which is otherwise an error.
	FillsMissing bool
}

func (p Preparation) settings() map[string]any {
	settings := map[string]any{"scale": string(p.Scale), "missing": "error"}
	if p.FillsMissing {
		settings["missing"] = "mean"
	}
	if p.Categories != nil {
		settings["categories"] = strings.Join(p.Categories, ",")
	}
	return settings
}

// raw is the rows of a whole network, which become vectors once it has learnt a recipe.
type raw struct {
	columns.Rules
	layout *ingest.RawLayout
	shards []columns.Shard
	// faults has the first in each column that may or may not turn out to be a number, with its line.
	faults map[string]error
}

// LoadRaw is LoadWithin for a mixed table. The first Codebook or Projection that is learnt on it learns a
// recipe beforehand, under the same conditions and from the same privacy budget. Until then it has no Layout.
func LoadRaw(t table.Table, layout *ingest.RawLayout, p Preparation, memory int) (*Data, error) {
	r := &raw{Rules: columns.Rules{IsList: layout.IsList, Scale: p.Scale, FillsMissing: p.FillsMissing}, layout: layout, faults: map[string]error{}}
	byNode := map[uint32]columns.Shard{}
	for b, err := range t.Batches {
		if err == nil && b.Rows() > 0 {
			err = r.read(b, byNode)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(byNode) == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	r.Fields = layout.Fields
	d := &Data{Table: t, store: spill.NewStore(memory), preparation: p.settings(), raw: r}
	d.Nodes, d.raw.shards = inOrder(t, byNode)
	d.Shards = make([]vec.Blocks, len(d.Nodes))
	return d, nil
}

// read deals a batch's rows to their nodes.
func (r *raw) read(b table.Batch, byNode map[uint32]columns.Shard) error {
	rows, err := r.layout.Read(b)
	if err != nil {
		return err
	}
	for _, field := range r.layout.Fields {
		if field.Role == prepare.Category || r.faults[field.Name] != nil {
			continue
		}
		cells := rows[field.Name]
		fault := ingest.FaultIn(b, prepare.CheckNumbers(field.Name, cells, r.FillsMissing))
		if fault != nil && cells.Codes == nil { // it was read as plain numbers
			return fault
		}
		r.faults[field.Name] = fault
	}
	nodes, err := ingest.Nodes(b)
	places := map[uint32][]int{}
	for row, node := range nodes {
		places[node] = append(places[node], row)
	}
	for node, own := range places {
		byNode[node] = append(byNode[node], rows.Take(own))
	}
	return err
}

func (r *raw) task(s Simulation, shard columns.Shard, ledger privacy.Ledger) gossip.Codec {
	if s.IsPrivate() {
		return privacy.NewTask(r.Query(shard), s.Epsilon, ledger)
	}
	return r.Task(shard)
}

// recipe is that of a task's final state. It notes in training what a private one has spent.
func (r *raw) recipe(final gossip.State, nodes int, training *model.Training) (_ *prepare.Recipe, remarks []string, err error) {
	findings, isExact := final.(*columns.Findings)
	if !isExact {
		findings, err = privateOutcome[*columns.Findings](final, nodes, training)
	}
	if err != nil {
		return nil, nil, err
	}
	return r.Recipe(findings)
}

// learnRecipe makes vectors of raw data, on a simulated network.
func (s Simulation) learnRecipe(d *Data, seed uint64) error {
	if d.raw == nil {
		return nil
	}
	if err := s.checkEpsilon(); err != nil {
		return err
	}
	if s.Protocol != Central {
		s.Protocol = Lean // the others can only average
	}
	s.Progress = nil
	ledgers := make([]privacy.Ledger, s.holders(d))
	const usualRounds, usualBytesPerColumn = 3, 256
	final, training, err := s.runTask(d, job{func(holder int) gossip.Codec {
		ledgers[holder] = privacy.Seeded(seed, holder+1)
		return d.raw.task(s, heldBy(s, d.raw.shards, holder), ledgers[holder])
	}, usualRounds, usualBytesPerColumn * len(d.raw.Fields), seed})
	if err != nil {
		return err
	}
	for _, ledger := range ledgers {
		d.ledgers = append(d.ledgers, privacy.After(final, ledger))
	}
	return d.settle(final, len(ledgers), training)
}

// settle makes vectors of raw data for good, by the final state of the task that learnt its recipe at some cost.
func (d *Data) settle(final gossip.State, nodes int, cost model.Training) error {
	recipe, remarks, err := d.raw.recipe(final, nodes, &cost)
	if err != nil {
		return d.Table.Errorf("%w", err)
	}
	all := slices.Concat(d.raw.shards...)
	for _, rows := range all {
		if fault := recipe.Check(rows); fault != nil {
			return cmp.Or(d.raw.faults[fault.Column], d.Table.Errorf("column %q %s", fault.Column, fault.Cause))
		}
	}
	if cost.Epsilon > 0 {
		const many = 0.01
		for name, share := range recipe.Unseen(many, all...) {
			remarks = append(remarks, fmt.Sprintf("in %q, %.0f%% of the rows have values too rare to be named privately, which count as no category", name, 100*share))
		}
	}
	d.Remarks, d.recipeCost = remarks, cost
	shards := d.raw.shards
	d.Layout, d.raw = d.raw.layout.Following(recipe), nil
	return d.follow(shards)
}

// follow gives the data the vectors that its layout's recipe makes of each node's rows, which it frees as it
// goes. After an error of the disk the vectors are all there, in memory.
func (d *Data) follow(shards []columns.Shard) (err error) {
	encoder := prepare.NewEncoder(d.Layout.Recipe())
	d.Shards = make([]vec.Blocks, len(shards))
	for i, shard := range shards {
		d.Shards[i] = make(vec.Blocks, len(shard))
		for j := range shard {
			d.Shards[i][j], shard[j] = encoder.Apply(shard[j]), nil
			err = cmp.Or(err, d.store.Keep(d.Shards[i][j:j+1]))
		}
	}
	if d.metric != "" {
		err = cmp.Or(err, d.Suit(d.metric))
	}
	return err
}
