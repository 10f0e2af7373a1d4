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
		Summary: "build or update an index of documents, vectors or photos' signatures, for fcquery",
		Args:    "[DOCUMENTS…]",
		Example: `fcindex --nodes 1000 articles.jsonl > index.arrow
fcindex --text-column title papers.csv > index.arrow
fcindex --nodes 100 described.arrow > images.arrow
fcindex --metric l2 vectors.npy > vectors.arrow
fcindex asmk.arrow > photos.arrow
fcindex --update index.arrow changes.jsonl -o index.arrow
fcquery --index index.arrow bloom filter`,
		Details: `The input decides which kind of index is written. See docs/search.md.
  documents with keywords, or --text-column   a FreeCore index, spread over a simulated network of --nodes
  signatures with cells (encode keywords)     the same, which --like can search too
  plain vectors, such as embeddings           an index of vectors on one machine, for fcquery --like --recall
  sparse signatures (encode asmk)             an inverted file: the same answers as the table, sooner, at twice its size`,
		Traits: cli.Seeded | cli.ReadsVectors | cli.ReadsKeywords,
		Flags: append([]cli.Flag{
			cli.Int(&f.Nodes, "nodes", 1, chord.MaxNodes,
				"simulated nodes to spread the index over, up to 1,000,000. Sparse signatures are "+
					"dealt out only if it is given, and an index of vectors has one"),
			cli.Choice(&f.Scheme, "scheme", fcindex.Schemes,
				"how keywords are indexed and searched. Use fast; paper is the FreeCore paper's, and the rest are "+
					"rivals to compare with, of which only hypercube takes --any, --not and --text-column"),
			cli.Int(&f.Replicas, "replicas", 1, chord.MaxReplicas,
				"nodes that keep a copy of each list of the index, up to 16; 2N-1 keep each document. More outlast more crashes"),
			cli.Int(&f.BloomBits, "bloom-bits", 0, freecore.MaxBloomBits,
				"size of the Bloom filter that sums up a document's keywords, a multiple of 64 up to 4,096. Answers "+
					"are exact with any; by default about 10 for each keyword of a long document"),
			cli.Int(&f.ChunkBits, "chunk-bits", 1, freecore.MaxBloomBits, "for --scheme paper: bits in each piece of a filter, one of 4, 8, 16, 32 and 64"),
			cli.Int(&f.Hashes, "hashes", 0, freecore.MaxHashes, "bits that each keyword sets in a filter; by default 1 to 8, fitted to the documents"),
			cli.Int(&f.k, "k", 0, search.MaxCells,
				"make an index of vectors with this many clusters, up to 65,536; by default the square root of "+
					"the rows. More build slower, and search faster if the data has that many"),
			cli.Choice(&f.Metric, "metric", search.Metrics,
				"how queries will compare vectors; by default the table's own, or else cosine. With neither, "+
					"an index of vectors serves cosine and l2, and takes longer to build"),
			cli.String(&f.update, "update", "INDEX",
				"add the input's rows to this index, replacing by id; a row with deleted true deletes. "+
					"Settings are kept. To update in place use -o INDEX, never > INDEX"),
			cli.String(&f.updateTable, "update-table", "TABLE",
				"as --update, for a plain table such as signatures. New and replaced rows go last, and -o must name another file"),
			cli.Strings(&f.deletions, "delete", "ID", "with --update or --update-table: delete the row with this id; may repeat"),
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
