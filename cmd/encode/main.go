// Encode describes bags or vectors by way of a model.
package main

import (
	"os"

	"gossipdex/pkg/cli"
	"gossipdex/pkg/model"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
)

func main() {
	os.Exit(cli.Main(cli.Command{
		Name:        "encode",
		Summary:     "describe bags or vectors by way of a codebook",
		Example:     "encode vlad --model codebook.arrow bags.arrow > signatures.arrow",
		Subcommands: []cli.Command{bowCommand(), vladCommand(), assignCommand()},
	}))
}

func bowCommand() cli.Command {
	bow := signature.BoW{Power: 0.5}
	return encoding(cli.Command{
		Name:    "bow",
		Summary: "for each bag, how often each word is the nearest",
		Args:    "[BAGS…]",
		Example: "encode bow --model codebook.arrow bags.arrow > signatures.arrow",
		Flags:   []cli.Flag{cli.Float(&bow.Power, "power", 0, 1, "exponent of each count")},
	}, func(_ *cli.Env, in signature.Input) (table.Table, error) { return signature.Encode(in, bow) })
}

func vladCommand() cli.Command {
	vlad := signature.VLAD{Power: 0.5, CellNorm: true}
	var plain bool
	return encoding(cli.Command{
		Name:    "vlad",
		Summary: "for each bag, the sum of the residuals in each cell",
		Args:    "[BAGS…]",
		Example: "encode vlad --model codebook.arrow bags.arrow > signatures.arrow",
		Flags: []cli.Flag{
			cli.Float(&vlad.Power, "power", 0, 1, "exponent of each coordinate"),
			cli.Bool(&vlad.CellNorm, "cell-norm", "give each cell the same length"),
			cli.Bool(&plain, "plain", "the paper's form: --power 1 --cell-norm=false"),
		},
	}, func(env *cli.Env, in signature.Input) (table.Table, error) {
		if plain && (env.IsSet("power") || env.IsSet("cell-norm")) {
			return table.Table{}, cli.Usagef("--plain sets --power and --cell-norm itself")
		}
		if plain {
			vlad = signature.VLAD{Power: 1}
		}
		return signature.Encode(in, vlad)
	})
}

func assignCommand() cli.Command {
	return encoding(cli.Command{
		Name:    "assign",
		Summary: "for each vector, its nearest word and the squared distance to it",
		Args:    "[BAGS… | VECTORS…]",
		Example: "encode assign --model codebook.arrow points.csv -o cells.csv",
	}, func(_ *cli.Env, in signature.Input) (table.Table, error) { return signature.Assign(in) })
}

// encoding completes a subcommand that reads a model and a table, and writes a table.
func encoding(c cli.Command, encode func(*cli.Env, signature.Input) (table.Table, error)) cli.Command {
	var modelPath string
	var in signature.Input
	c.Flags = append([]cli.Flag{
		cli.String(&modelPath, "model", "FILE", "the codebook").Required(),
		cli.Bool(&in.OwnCodebook, "own-codebook", "use each node's own codebook for its rows, as the paper does; this can inflate mAP"),
	}, c.Flags...)
	c.Traits = cli.ReadsVectors
	c.Run = func(env *cli.Env) (err error) {
		if in.Model, err = cli.Load(env, modelPath, model.Read); err != nil {
			return err
		}
		if in.Table, in.Layout, err = env.OpenVectors(); err != nil {
			return err
		}
		out, err := encode(env, in)
		if err != nil {
			return err
		}
		if !in.Model.Agreed() && !in.OwnCodebook {
			env.Notef("%s: the nodes' codebooks differ; using that of node %d for all rows", in.Model.Name, in.Model.Codebooks[0].Node)
		}
		return env.WriteCounting(out, "rows", 0)
	}
	return c
}
