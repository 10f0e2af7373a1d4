// Fcquery searches FreeCore indexes by keywords, or signatures by likeness.
package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
)

func main() { os.Exit(cli.Main(command())) }

type flags struct {
	indexflags.Query
	indexes []string
	once    bool
}

func command() cli.Command {
	f := new(flags)
	return cli.Command{
		Name:    "fcquery",
		Summary: "find the documents that have some keywords, or the signatures most like some others",
		Args:    "[WORD…]",
		Example: `fcquery --index index.arrow bloom filter
fcquery --index index.arrow --queries queries.jsonl | evaluate hops
fcquery --index images.arrow --like described.arrow beach
fcquery --index signatures.arrow --like signatures.arrow --exclude-self --pairs -o similar.csv`,
		Traits: cli.Seeded | cli.ReadsVectors,
		Flags: append([]cli.Flag{
			cli.Strings(&f.indexes, "index", "FILE", "an index, or with --like signatures to scan in full; may repeat. --ids names their rows").Required(),
			cli.Bool(&f.once, "once", "for signatures scanned with themselves: give each pair once, under the id that sorts first"),
			cli.Float(&f.Crash, "crash", 0, 1, "share of the nodes that are down"),
		}, f.Flags()...),
		Run: f.run,
	}
}

func (f *flags) run(env *cli.Env) error {
	if err := f.Check(env); err != nil {
		return err
	}
	if f.once && f.Like == "" {
		return cli.Usagef("--once is for --like, not for keywords")
	}
	f.IDsOnly = !f.ShowsColumns(env)
	find := f.byKeywords
	if f.Like != "" {
		find = f.byLikeness
	}
	progress := env.Progress("queries", 0)
	results, err := find(env, progress.Set)
	progress.Close()
	if err != nil {
		return err
	}
	return f.Write(env, results)
}
