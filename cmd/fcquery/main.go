// Fcquery searches FreeCore indexes by keywords, or signatures by likeness.
package main

import (
	"os"
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

func main() { os.Exit(cli.Main(command())) }

type flags struct {
	indexflags.Query
	indexes []string
}

func command() cli.Command {
	f := new(flags)
	return cli.Command{
		Name:    "fcquery",
		Summary: "find the documents that have some keywords, or the signatures most like some others",
		Args:    "[WORD…]",
		Example: `fcquery --index index.arrow bloom filter
fcquery --index index.arrow --any dht --any p2p --not survey --offset 10
fcquery --index index.arrow --queries queries.jsonl | evaluate hops
fcquery --index vectors.arrow --like queries.npy --recall 0.95
fcquery --index images.arrow --like described.arrow beach
fcquery --index signatures.arrow --like signatures.arrow --exclude-self --pairs -o similar.csv`,
		Details: indexflags.ResultsTable,
		Traits:  cli.Seeded | cli.ReadsVectors | cli.ReadsKeywords,
		Flags: append([]cli.Flag{
			cli.Strings(&f.indexes, "index", "FILE",
				"an index from fcindex or, with --like, any table of vectors or signatures to scan "+
					"in full; --ids names its rows. Repeat the flag for each file").Required(),
			cli.Bool(&f.Once, "once", "when a table is scanned with itself by --like: give each pair once, under the id that sorts first"),
			cli.Float(&f.Crash, "crash", 0, 1, "share of the simulated nodes that are down, drawn by --seed; one always stays up"),
		}, f.Flags()...),
		Explain: fcquery.ExplainDash,
		Run:     f.run,
	}
}

func (f *flags) run(env *cli.Env) error {
	if err := f.Check(env, f.indexes); err != nil {
		return err
	}
	if f.Once && f.Like == nil {
		return cli.Usagef("--once is for --like, not for keywords")
	}
	progress := env.Progress("queries", 0)
	results, err := f.search(env, progress.Set)
	progress.Close()
	if err != nil {
		return err
	}
	return f.Write(env, results)
}

func (f *flags) search(env *cli.Env, progress func(done int)) (fcquery.Results, error) {
	queries, err := f.Open(env, f.indexes)
	if err != nil {
		return fcquery.Results{}, err
	}
	s, err := f.openSearched(env)
	switch {
	case err != nil:
		return fcquery.Results{}, err
	case (s.indexes != nil || s.inverted != nil || s.vectors != nil) && f.Once:
		return fcquery.Results{}, cli.Usagef("--once is for signatures that are scanned in full, not for an index")
	case s.vectors != nil:
		return f.probe(env, s.vectors, queries)
	case (s.indexes != nil || s.inverted != nil) && env.IsSet("recall"):
		return fcquery.Results{}, indexflags.RefuseRecall(env)
	case s.indexes != nil:
		return f.Ask(s.indexes, queries, progress)
	case s.inverted != nil && env.IsSet("probes"):
		return fcquery.Results{}, cli.Usagef("--probes is for signatures with cells, and %s holds sparse ones", s.signatures.Name)
	case s.inverted != nil:
		machines, err := fcquery.Simulate(s.inverted, f.Options)
		if err != nil {
			return fcquery.Results{}, err
		}
		return machines.Like(queries, f.Options, progress)
	case f.Crash > 0 || env.IsSet("probes"):
		return fcquery.Results{}, cli.Usagef("--crash and --probes are for a network, and %s is scanned without one", s.signatures.Name)
	}
	return fcquery.Scan(s.signatures, env.FindVectors, queries, f.Options, progress)
}

func (f *flags) probe(env *cli.Env, index *collection.VectorFile, queries table.Table) (fcquery.Results, error) {
	if f.Crash > 0 || env.IsSet("probes") {
		return fcquery.Results{}, cli.Usagef("--crash and --probes are for a network, and %s is an index of vectors; --recall says how far to look", index.Table.Name)
	}
	results, err := fcquery.Probe(index, env.FindVectors, queries, f.Options)
	if metric, _ := index.Metric(f.Metric); err == nil && f.Recall < 1 && !slices.Contains(index.Calibrated(), metric) {
		env.Warnf("%s: every vector was scored, as it was not built with --metric %s", index.Table.Name, metric)
	}
	return results, err
}
