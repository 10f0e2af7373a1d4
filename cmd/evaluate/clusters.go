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
		Traits:  cli.ReadsVectors | cli.PrintsText,
		Flags: []cli.Flag{
			cli.String(&o.modelPath, "model", "FILE", "the codebook").Required(),
			cli.Bool(&o.isLong, "long", "a row for each cluster and column, with the size of its difference from the whole"),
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
