package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/stage/encode"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

func projectCommand() cli.Command {
	var asFloats bool
	return encoding(cli.Command{
		Name:    "project",
		Summary: "for each signature, its coordinates along the axes of a PCA, a byte each",
		Args:    "[SIGNATURES… | VECTORS…]",
		Example: "encode project --model pca.arrow signatures.arrow > short.arrow",
		Flags:   []cli.Flag{cli.Bool(&asFloats, "floats", "write float32, as a PCA under dot or l2 always does")},
	}, "what gossiptrain pca wrote", model.ReadProjection, func(_ *cli.Env, in encode.Source, p *model.Projection) (table.Table, error) {
		return encode.Project(in, p, asFloats)
	})
}

func keywordsCommand() cli.Command {
	var metric search.Metric
	count := 4
	return encoding(cli.Command{
		Name:    "keywords",
		Summary: "add to each signature its nearest few cells, for fcindex",
		Args:    "[SIGNATURES… | VECTORS…]",
		Example: "encode keywords --model cells.arrow short.arrow > described.arrow",
		Flags: []cli.Flag{
			cli.Int(&count, "cells", 1, 1024, "how many cells describe a row"),
			cli.Choice(&metric, "metric", search.Metrics, "similarity, if not the signatures' own, the codebook's or else cosine"),
		},
	}, "a codebook learnt over the signatures", model.Read, func(env *cli.Env, in encode.Source, m *model.Model) (table.Table, error) {
		noteDisagreement(env, m)
		return encode.Keywords(in, m, metric, count)
	})
}

func assignCommand() cli.Command {
	var keepInput bool
	return byCodebook(cli.Command{
		Name:    "assign",
		Summary: "for each vector, its nearest word and the squared distance to it",
		Args:    "[BAGS… | VECTORS…]",
		Example: "encode assign --model codebook.arrow points.csv -o cells.csv",
		Flags:   []cli.Flag{cli.Bool(&keepInput, "keep-input", "keep the coordinates' columns too, as they came")},
	}, func(_ *cli.Env, in encode.Input) (table.Table, error) { return encode.Assign(in, keepInput) })
}

func prepareCommand() cli.Command {
	return encoding(cli.Command{
		Name:    "prepare",
		Summary: "for each row of a mixed table, the vector that a model makes of it",
		Args:    "[TABLE…]",
		Example: "encode prepare --model codebook.arrow people.csv > vectors.arrow",
	}, "a codebook or a PCA that was learnt with --scale, --categories or --missing", model.ReadPrepared,
		func(_ *cli.Env, in encode.Source, p *model.Prepared) (table.Table, error) {
			return encode.Prepare(in, p)
		})
}
