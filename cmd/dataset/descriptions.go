package main

import (
	"math"
	"slices"

	"gossipdex/datasets/descriptions"
	"gossipdex/internal/cli"
	"gossipdex/internal/stage/fcindex"
)

func descriptionsCommand() cli.Command {
	z := descriptions.Zipf{Exponent: 1.1, Lengths: descriptions.Lengths{Fewest: 2, Most: 20}}
	return cli.Command{
		Name:    "descriptions",
		Summary: "documents with keywords: the 240 of FreeCore's paper, or any number by Zipf's law",
		Example: "dataset synth descriptions -o paper.jsonl\ndataset synth descriptions --documents 1000000 -o zipf.arrow",
		Details: `Writes id and keywords. Without --documents it makes the paper's set: 240 documents of 14 to 20 keywords out of 800.`,
		Traits:  cli.Seeded,
		Flags: append([]cli.Flag{
			cli.Int(&z.Documents, "documents", 1, math.MaxInt32,
				"make this many documents, with a few common keywords and many rare ones; the flags below need it"),
			cli.Int(&z.Vocabulary, "vocabulary", 1, descriptions.MaxVocabulary,
				"distinct keywords to draw from; by default as many as documents, and at least 10,000"),
			cli.Float(&z.Exponent, "exponent", 1.001, 10, "how steeply keywords grow rarer: that of rank r is drawn in proportion to 1 / (r + 10)^X"),
		}, lengthFlags(&z.Lengths, "document")...),
		Run: func(env *cli.Env) error {
			switch {
			case len(env.Args) > 0:
				return cli.Usagef("it reads no files; name the output with -o")
			case z.Documents == 0 && slices.ContainsFunc([]string{"vocabulary", "exponent", "min-keywords", "max-keywords"}, env.IsSet):
				return cli.Usagef("the paper's set is fixed; give --documents for a Zipf set")
			case z.Documents == 0:
				return env.Write(descriptions.Paper(env.Seed))
			}
			z.Seed = env.Seed
			if err := reconcileLengths(env, &z.Lengths); err != nil {
				return err
			}
			if z.Vocabulary > 0 && z.Vocabulary < z.Most {
				return cli.Usagef("--vocabulary %d is too few for documents of %d keywords", z.Vocabulary, z.Most)
			}
			return env.Write(z.Table())
		},
	}
}

func lengthFlags(lengths *descriptions.Lengths, of string) []cli.Flag {
	return []cli.Flag{
		cli.Int(&lengths.Fewest, "min-keywords", 1, descriptions.MaxKeywords, "fewest keywords in a "+of),
		cli.Int(&lengths.Most, "max-keywords", 1, descriptions.MaxKeywords, "most keywords in a "+of),
	}
}

// reconcileLengths moves a default bound out of the way of one that was given.
func reconcileLengths(env *cli.Env, lengths *descriptions.Lengths) error {
	switch {
	case lengths.Fewest <= lengths.Most:
	case !env.IsSet("min-keywords"):
		lengths.Fewest = lengths.Most
	case !env.IsSet("max-keywords"):
		lengths.Most = lengths.Fewest
	default:
		return cli.Usagef("--min-keywords is above --max-keywords")
	}
	return nil
}

func queriesCommand() cli.Command {
	const mostQueries = 10_000_000
	const mostChoices = 512
	w := descriptions.Workload{Count: 30, Lengths: descriptions.Lengths{Fewest: 5, Most: 10}}
	return cli.Command{
		Name:    "queries",
		Summary: "queries drawn from the keywords of any documents; by default, as in FreeCore's paper",
		Args:    "[DOCUMENTS…]",
		Example: "dataset synth queries --queries 1000 articles.jsonl -o queries.jsonl",
		Details: `Writes a table for fcquery --queries. Each query is drawn from one document, which matches it.`,
		Traits:  cli.Seeded | cli.ReadsTables | cli.ReadsKeywords,
		Flags: append([]cli.Flag{
			cli.Int(&w.Count, "queries", 1, mostQueries, "number of queries"),
			cli.Int(&w.Any, "max-any", 0, mostChoices, "give each query up to this many keywords in the column any, of which a match needs one"),
			cli.Int(&w.Not, "max-not", 0, mostChoices, "give each query up to this many keywords in the column not, of which a match has none"),
		}, lengthFlags(&w.Lengths, "query")...),
		Run: func(env *cli.Env) error {
			if err := reconcileLengths(env, &w.Lengths); err != nil {
				return err
			}
			t, err := env.OpenDocuments(env.Args...)
			if err != nil {
				return err
			}
			documents, err := fcindex.ReadDocuments(t)
			if err != nil {
				return err
			}
			queries, err := descriptions.Queries(documents.Keywords, w, env.Seed)
			if err != nil {
				return t.Errorf("%w", err)
			}
			return env.Write(queries)
		},
	}
}
