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
		Summary: "shorten each vector to its coordinates along the axes of a PCA",
		Args:    "[SIGNATURES… | VECTORS…]",
		Example: "encode project --model pca.arrow signatures.arrow > short.arrow",
		Details: `Writes id and vector, with a number for each axis; the metric and whitening are the model's. Under cosine each number is
a byte, 128 + round(127 x) for a unit vector x, and the metric cosine128 compares those.`,
		Flags: []cli.Flag{cli.Bool(&asFloats, "floats", "write float32 instead of bytes, as a PCA under dot or l2 always does")},
	}, "what gossiptrain pca wrote", model.ReadProjection, func(_ *cli.Env, in encode.Source, p *model.Projection) (table.Table, error) {
		return encode.Project(in, p, asFloats)
	})
}

func keywordsCommand() cli.Command {
	var metric search.Metric
	count := 4
	return encoding(cli.Command{
		Name:    "keywords",
		Summary: "add to each signature its nearest few clusters (cells), to publish it on a network",
		Args:    "[SIGNATURES… | VECTORS…]",
		Example: "encode keywords --model cells.arrow short.arrow > described.arrow",
		Details: `Adds the column cells: the numbers of a row's nearest clusters, nearest first. fcindex and peer publish file the row
under those, so that a search over a network need score only a few rows.`,
		Flags: []cli.Flag{
			cli.Int(&count, "cells", 1, 1024, "how many clusters to list. With more, a query can look further, and a published row is stored more often"),
			cli.Choice(&metric, "metric", search.Metrics, "how nearness is measured; by default the table's own, or else the codebook's, or else cosine"),
		},
	}, "a codebook that kmeans learnt from signatures of this kind", model.Read, func(env *cli.Env, in encode.Source, m *model.Model) (table.Table, error) {
		noteDisagreement(env, m)
		return encode.Keywords(in, m, metric, count)
	})
}

func assignCommand() cli.Command {
	var keepInput bool
	return byCodebook(cli.Command{
		Name:    "assign",
		Summary: "put each row in its nearest cluster",
		Args:    "[BAGS… | VECTORS…]",
		Example: "encode assign --model codebook.arrow points.csv -o cells.csv",
		Details: `Reads any table with the model's columns, new rows too. Writes id, word (the cluster's number) and distance (squared, to
its centre) in place of the columns that it used. For a bag, these are lists.`,
		Flags: []cli.Flag{cli.Bool(&keepInput, "keep-input", "also keep the columns that were clustered on, as they came")},
	}, func(_ *cli.Env, in encode.Input) (table.Table, error) { return encode.Assign(in, keepInput) })
}

func prepareCommand() cli.Command {
	return encoding(cli.Command{
		Name:    "prepare",
		Summary: "for each row of a mixed table, the vector that a model makes of it",
		Args:    "[TABLE…]",
		Example: "encode prepare --model codebook.arrow people.csv > vectors.arrow",
		Details: `Writes id and vector: the row after the model's scaling, one-hot encoding and filling of missing numbers, for use in
other tools.`,
	}, "a codebook or a PCA that was learnt with --scale, --categories or --missing", model.ReadPrepared,
		func(_ *cli.Env, in encode.Source, p *model.Prepared) (table.Table, error) {
			return encode.Prepare(in, p)
		})
}
