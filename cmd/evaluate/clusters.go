package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/pkg/table"
)

// clustersOptions are the flags of evaluate clusters.
type clustersOptions struct {
	modelPath string
	isLong    bool
}

func clustersCommand() cli.Command {
	o := &clustersOptions{}
	return cli.Command{
		Name:    "clusters",
		Summary: "what each cluster is: its size, each column's mean or commonest value, and what sets it apart",
		Args:    "[TABLE…]",
		Example: "evaluate clusters --model model.arrow people.csv\nevaluate clusters --long --model model.arrow people.csv --format arrow | evaluate report -o clusters.html",
		Details: `Writes a row for each cluster: word (its number), count and share (its rows), stands_out (up to three columns in which
it differs most, as "cluster vs whole table"), and each column's mean or commonest value, in the table's own units.
Columns that were not clustered on are described too.`,
		Traits: cli.ReadsVectors | cli.PrintsText,
		Flags: []cli.Flag{
			cli.String(&o.modelPath, "model", "FILE", "the codebook, from gossiptrain kmeans or peer train kmeans").Required(),
			cli.Bool(&o.isLong, "long",
				"write a row for each cluster and column, which evaluate report draws: within and overall (means, or shares of a category's "+
					"value) and effect (their difference in standard deviations, or Cohen's h; 0.2 is small and 0.8 large)"),
		},
		Run: o.run,
	}
}

func (o *clustersOptions) run(env *cli.Env) error {
	m, t, err := openModelAndData(env, o.modelPath)
	if err != nil {
		return err
	}
	takeColumnsOf(env, m, t)
	layout, err := env.FindVectors(t)
	if err != nil {
		return err
	}
	profiles, err := evaluate.Clusters(m, t, layout)
	if err != nil {
		return err
	}
	if !m.Agreed() {
		env.Notef("%s: the nodes' codebooks differ; using that of node %d for all rows", m.Name, m.Codebooks[0].Node)
	}
	for _, note := range profiles.Notes {
		env.Notef("%s", note)
	}
	switch {
	case o.isLong:
		return env.Write(profiles.Long())
	case env.OutputFormat() == table.Text:
		return env.WriteTexts(profiles.ForReading()...)
	default:
		return env.Write(profiles.Wide())
	}
}
