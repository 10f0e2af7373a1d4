// Fcindex publishes documents on a simulated FreeCore network, and writes what its nodes then hold.
package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/collection"
	"gossipdex/internal/sim/chord"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/search"
)

func main() {
	cli.CollectAt(60) // the index only grows, and by default the heap would reach twice its size
	os.Exit(cli.Main(command()))
}

type flags struct {
	fcindex.Settings
	journalling
	k                   int
	update, updateTable string
	deletions           []string
}

func command() cli.Command {
	f := &flags{Settings: fcindex.DefaultSettings}
	return cli.Command{
		Name:    "fcindex",
		Summary: "publish documents by their keywords, or signatures by their cells, on a simulated FreeCore network; or index plain vectors or ASMK signatures",
		Args:    "[DOCUMENTS…]",
		Example: `fcindex --nodes 1000 articles.jsonl > index.arrow
fcindex --text-column title papers.csv > index.arrow
fcindex --nodes 100 described.arrow > images.arrow
fcindex --metric l2 vectors.npy > vectors.arrow
fcindex asmk.arrow > photos.arrow
fcindex --update index.arrow changes.jsonl -o index.arrow
fcquery --index index.arrow bloom filter`,
		Traits: cli.Seeded | cli.ReadsVectors | cli.ReadsKeywords,
		Flags: append([]cli.Flag{
			cli.Int(&f.Nodes, "nodes", 1, chord.MaxNodes, "number of nodes on the ring"),
			cli.Choice(&f.Scheme, "scheme", fcindex.Schemes, "way to index and search"),
			cli.Int(&f.Replicas, "replicas", 1, chord.MaxReplicas, "nodes that keep each list of the index; 2N-1 keep each publication"),
			cli.Int(&f.BloomBits, "bloom-bits", 0, freecore.MaxBloomBits, "size of a Bloom filter, a multiple of 64; 0 fits it to the documents"),
			cli.Int(&f.ChunkBits, "chunk-bits", 1, freecore.MaxBloomBits, "size of a filter's chunks in the scheme paper: 4, 8, 16, 32 or 64"),
			cli.Int(&f.Hashes, "hashes", 0, freecore.MaxHashes, "bits that each keyword sets; 0 fits them to the documents"),
			cli.Int(&f.k, "k", 0, search.MaxCells, "make an index of vectors with this many cells; 0 takes the root of their number"),
			cli.Choice(&f.Metric, "metric", search.Metrics, "how queries compare signatures, if not by their own similarity or else cosine"),
			cli.String(&f.update, "update", "INDEX", `add the documents to this index, replacing by id; a row with "deleted": true deletes`),
			cli.String(&f.updateTable, "update-table", "TABLE", "the same for a plain table, such as signatures to scan in full; no network takes part"),
			cli.Strings(&f.deletions, "delete", "ID", "in an update, delete this document; may repeat"),
		}, f.journalFlags()...),
		Run: f.run,
	}
}

func (f *flags) run(env *cli.Env) error {
	f.Seed = env.Seed
	switch {
	case f.lock != "":
		return f.takeLock(env)
	case f.journal != "":
		return f.append(env)
	case f.replay != "":
		return f.replayOn(env, f.updateTable)
	case f.updateTable != "":
		return f.reviseTable(env)
	}
	if f.update != "" {
		return f.updateIndex(env)
	}
	if len(f.deletions) > 0 {
		return cli.Usagef("--delete needs --update")
	}
	if err := f.CheckShape(); err != nil {
		return cli.Usagef("%w", err)
	}
	documents, err := env.OpenDocuments(env.Args...)
	if err != nil {
		return err
	}
	if collection.IsSparse(documents) {
		return f.invert(env, documents)
	}
	if wantsVectorIndex(env, documents) {
		return f.indexVectors(env, documents)
	}
	progress := env.Progress("documents", 0)
	draft, err := fcindex.Build(documents, f.Settings, progress.Set)
	progress.Close()
	if err != nil {
		return err
	}
	indexflags.WarnOfBlanks(env, draft.Documents)
	index, err := draft.Table()
	if err != nil {
		return err
	}
	return env.WriteSeekable(index)
}
