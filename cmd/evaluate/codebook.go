package main

import (
	"cmp"
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/labels"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

// codebookOptions are the flags of evaluate codebook.
type codebookOptions struct {
	evaluate.CodebookOptions
	modelPath, samplePath string
}

func codebookCommand() cli.Command {
	o := &codebookOptions{CodebookOptions: evaluate.CodebookOptions{Codebooks: 32, Silhouettes: evaluate.UsualSilhouettes(1)}}
	return measuring(cli.Command{
		Name:    "codebook",
		Summary: "how good a clustering is, how well the nodes agree on it, and what training cost",
		Args:    "[BAGS… | VECTORS…]",
		Example: "evaluate codebook --model codebook.arrow bags.arrow\nevaluate codebook --model model.arrow --labels income people.csv",
		Details: `Measures a codebook on any data that has its columns. The consensus is the nodes' common or average codebook.
  mqe, mqe_local      mean squared distance to the nearest centre: on all the data, and with each node on its own
  silhouette          from -1 to 1: above 0.5 the clusters lie well apart, and below 0.25 they blend
  nmi, ari            agreement with --labels, 1 at best: normalised mutual information, and adjusted Rand index
  empty               clusters that no vector chose
  pmm                 the share of vectors that a node's codebook and the consensus put in different clusters
  rec                 the squared distance of a node's codebook from the consensus, relative to its size
  messages_per_node   what training sent, as are bytes_per_node and busiest_node_bytes
  iterations, ticks   how long it took, in passes and in simulated time
  crashed, stalled    nodes that stopped, and that were left waiting
  left_out            the share of the live nodes' vectors that the last pass missed
  epsilon_spent       the most privacy budget that any node spent`,
		Traits: cli.ReadsVectors | cli.Seeded,
		Flags: []cli.Flag{
			cli.String(&o.modelPath, "model", "FILE", "the codebook, from gossiptrain kmeans or peer train kmeans").Required(),
			cli.Int(&o.Codebooks, "sample", 1, table.MaxNodes, "where the nodes' codebooks differ: how many of them to average mqe and pmm over"),
			cli.String(&o.Labels, "labels", "RULE", "for nmi and ari, "+labels.Usage+". Keep that column out of the training"),
			cli.Int(&o.Silhouettes, "silhouette-sample", 0, 1_000_000,
				"vectors to draw for the silhouette, whose time grows as the square of this; 0 leaves it out. The default is lower past 512 dimensions"),
			cli.String(&o.samplePath, "silhouettes", "FILE", "write each of those vectors' position in the table (from 0), word and own silhouette here"),
		},
	}, o.measure)
}

func (o *codebookOptions) measure(env *cli.Env) (*evaluate.Result, error) {
	m, t, err := openModelAndData(env, o.modelPath)
	if err != nil {
		return nil, err
	}
	if o.Labels != "" {
		if err := o.Labels.Check(t); err != nil {
			return nil, err
		}
		takeColumnsOf(env, m, t)
	}
	layout, err := env.FindVectors(t)
	if err != nil {
		return nil, err
	}
	o.Seed = env.Seed
	if !env.IsSet("silhouette-sample") {
		o.Silhouettes = evaluate.UsualSilhouettes(m.VectorType().Dim)
	}
	if o.samplePath == "" {
		return evaluate.Codebook(m, t, layout, o.CodebookOptions)
	}
	file, err := env.Create(o.samplePath)
	if err != nil {
		return nil, err
	}
	defer file.Discard()
	result, err := evaluate.Codebook(m, t, layout, o.CodebookOptions)
	if err != nil {
		return nil, err
	}
	if err := table.Write(file, cmp.Or(table.FormatOf(o.samplePath), table.Arrow), result.Sample); err != nil {
		return nil, err
	}
	return result, file.Commit()
}

func openModelAndData(env *cli.Env, modelPath string) (*model.Model, table.Table, error) {
	m, err := cli.Load(env, modelPath, model.Read)
	if err != nil {
		return nil, table.Table{}, err
	}
	env.Input = m.Input(env.Input)
	t, err := env.Open(env.Args...)
	return m, t, err
}

// takeColumnsOf makes the coordinates those that the model was learnt on, unless a flag names others.
// A guess would take labels that are numbers for coordinates too.
func takeColumnsOf(env *cli.Env, m *model.Model, t table.Table) {
	isAbsent := func(name string) bool { return !t.Schema.Has(name) }
	if env.Input.Columns == nil && env.Input.VectorColumn == "" && !slices.ContainsFunc(m.Meta.Space.Columns, isAbsent) {
		env.Input.Columns = m.Meta.Space.Columns
	}
}
