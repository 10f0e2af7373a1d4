package main

import (
	"errors"

	"gossipdex/internal/cli"
	"gossipdex/internal/metrics"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

func describeCommand() cli.Command {
	return reporting(cli.Command{
		Name:    "describe",
		Summary: "check a table and say what it holds and how it was made",
		Args:    "[TABLE…]",
		Example: "evaluate describe bags.arrow",
		Traits:  cli.ReadsVectors,
	}, func(env *cli.Env) (metrics.Figures, table.Meta, error) {
		t, err := env.Open(env.Args...)
		if err != nil {
			return nil, table.Meta{}, err
		}
		if t.Meta.Kind == model.KindEncoder || t.Meta.Kind == model.KindProjection {
			figures, err := metrics.DescribeModel(t)
			return figures, t.Meta, err
		}
		if model.IsCodebook(t) {
			env.Input.VectorColumn = table.Vector
		}
		layout, err := env.FindVectors(t)
		if err != nil && !errors.Is(err, table.ErrWrongKind) {
			return nil, table.Meta{}, err
		}
		figures, err := metrics.Describe(t, layout)
		return figures, t.Meta, err
	})
}
