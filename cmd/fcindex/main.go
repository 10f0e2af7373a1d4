// Fcindex publishes documents on a simulated FreeCore network, and writes what each node then holds.
package main

import (
	"os"

	"gossipdex/pkg/chord"
	"gossipdex/pkg/cli"
	"gossipdex/pkg/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

func main() { os.Exit(cli.Main(command())) }

func command() cli.Command {
	settings := fcindex.DefaultSettings
	return cli.Command{
		Name:    "fcindex",
		Summary: "publish documents by their keywords on a simulated FreeCore network",
		Args:    "[DOCUMENTS…]",
		Example: "fcindex --nodes 1000 articles.jsonl > index.arrow\nfcquery --index index.arrow bloom filter",
		Traits:  cli.Seeded | cli.ReadsTables,
		Flags: []cli.Flag{
			cli.Int(&settings.Nodes, "nodes", 1, chord.MaxNodes, "number of nodes on the ring"),
			cli.Choice(&settings.Scheme, "scheme", fcindex.Schemes, "way to index and search"),
			cli.Int(&settings.BloomBits, "bloom-bits", 1, freecore.MaxBloomBits, "size of a Bloom filter, a multiple of 64"),
			cli.Int(&settings.ChunkBits, "chunk-bits", 1, freecore.MaxBloomBits, "size of a filter's chunks: 4, 8, 16, 32 or 64"),
			cli.Int(&settings.Hashes, "hashes", 1, freecore.MaxHashes, "bits that each keyword sets"),
		},
		Run: func(env *cli.Env) error { return run(env, settings) },
	}
}

func run(env *cli.Env, settings fcindex.Settings) error {
	if err := settings.Shape().Validate(); err != nil {
		return cli.Usagef("%w", err)
	}
	documents, err := env.Open(env.Args...)
	if err != nil {
		return err
	}
	settings.Seed = env.Seed
	progress := env.Progress("documents", 0)
	index, err := fcindex.Build(documents, settings, progress.Set)
	progress.Close()
	if err != nil {
		return err
	}
	if ids := index.Documents.WithoutKeywords(); len(ids) > 0 {
		env.Warnf("%d of %d documents have no keywords, so no query will find them: %s", len(ids), len(index.Documents.IDs), table.Abridge(ids))
	}
	return env.Write(index.Table())
}
