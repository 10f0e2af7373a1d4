// Encode describes bags or vectors by way of a model.
package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/encode"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

func main() {
	os.Exit(cli.Main(cli.Command{
		Name:    "encode",
		Summary: "apply a model, to make signatures of images, shorten vectors or put rows in clusters",
		Example: "encode vlad --model codebook.arrow bags.arrow > signatures.arrow",
		Details: `A signature is what an image is searched by: bow, vlad, vlat, fisher and asmk make one from each bag of descriptors. For
photos, asmk --compact finds the most. Other columns pass through. Signatures can be compared only if they were made
with the same model and flags.`,
		Subcommands: []cli.Command{
			bowCommand(), vladCommand(), vlatCommand(), fisherCommand(), asmkCommand(), projectCommand(), keywordsCommand(), assignCommand(), prepareCommand(),
		},
	}))
}

// anyModel is a codebook or a PCA.
type anyModel interface {
	Input(ingest.Options) ingest.Options
}

// encoding completes a subcommand that reads a model and a table, and writes a table.
func encoding[M anyModel](c cli.Command, modelUsage string, read func(table.Table) (M, error), run func(*cli.Env, encode.Source, M) (table.Table, error)) cli.Command {
	var modelPath string
	c.Flags = append([]cli.Flag{cli.String(&modelPath, "model", "FILE", modelUsage).Required()}, c.Flags...)
	c.Traits = cli.ReadsVectors
	c.Run = func(env *cli.Env) error {
		m, err := cli.Load(env, modelPath, read)
		if err != nil {
			return err
		}
		var in encode.Source
		env.Input = m.Input(env.Input)
		in.Table, in.Layout, err = env.OpenVectors()
		if err != nil {
			return err
		}
		out, err := run(env, in, m)
		if err != nil {
			return err
		}
		return env.WriteCounting(out, "rows", 0)
	}
	return c
}

// byCodebook is encoding for a subcommand that can use each node's own codebook.
func byCodebook(c cli.Command, run func(*cli.Env, encode.Input) (table.Table, error)) cli.Command {
	var own bool
	c.Flags = append(c.Flags, cli.Bool(&own, "own-codebook",
		"where nodes ended with different codebooks, use each node's own for its rows, as "+
			"the gossip paper does; this can leak the labels into mAP"))
	return encoding(c, "a codebook from gossiptrain kmeans, or a model from gossiptrain encoder", model.Read, func(env *cli.Env, in encode.Source, m *model.Model) (table.Table, error) {
		out, err := run(env, encode.Input{Source: in, Model: m, OwnCodebook: own})
		if err == nil && !own {
			noteDisagreement(env, m)
		}
		return out, err
	})
}

func noteDisagreement(env *cli.Env, m *model.Model) {
	if !m.Agreed() {
		env.Notef("%s: the nodes' codebooks differ; using that of node %d for all rows", m.Name, m.Codebooks[0].Node)
	}
}
