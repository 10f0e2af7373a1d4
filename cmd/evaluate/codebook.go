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
		Summary: "error and silhouette of a codebook on data, agreement between nodes and with labels, and the cost of training",
		Args:    "[BAGS… | VECTORS…]",
		Example: "evaluate codebook --model codebook.arrow bags.arrow\nevaluate codebook --model model.arrow --labels income people.csv",
		Traits:  cli.ReadsVectors | cli.Seeded,
		Flags: []cli.Flag{
			cli.String(&o.modelPath, "model", "FILE", "the codebook").Required(),
			cli.Int(&o.Codebooks, "sample", 1, table.MaxNodes, "how many nodes' codebooks mqe and pmm are averaged over"),
			cli.String(&o.Labels, "labels", "RULE", "for nmi and ari, "+labels.Usage),
			cli.Int(&o.Silhouettes, "silhouette-sample", 0, 1_000_000, "how many vectors are drawn for the silhouette, at a cost of its square; 0 leaves it out"),
			cli.String(&o.samplePath, "silhouettes", "FILE", "write the position, word and silhouette of each of those"),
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
