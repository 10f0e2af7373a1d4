package main

import (
	"gossipdex/pkg/cli"
	"gossipdex/pkg/fcindex"
	"gossipdex/pkg/fcquery"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

func (f *flags) byKeywords(env *cli.Env) (_ fcquery.Results, err error) {
	queries := fcquery.OneQuery(env.Args)
	if f.queries != "" {
		if queries, err = env.Open(f.queries); err != nil {
			return fcquery.Results{}, err
		}
	}
	indexes := make(fcquery.Indexes, len(f.indexes))
	for i, path := range f.indexes {
		file, err := env.OpenSeekable(path, fcindex.Accept)
		if err != nil {
			return fcquery.Results{}, err
		}
		if indexes[i], err = fcindex.Open(file); err != nil {
			return fcquery.Results{}, err
		}
	}
	progress := env.Progress("queries", 0)
	defer progress.Close()
	return indexes.Search(queries, fcquery.KeywordOptions{Options: f.Options, Exact: f.exact, Crash: f.crash, Seed: env.Seed}, progress.Set)
}

func (f *flags) byLikeness(env *cli.Env) (fcquery.Results, error) {
	likeInput := env.Input
	if f.likeIDs != "" || len(f.indexes) > 1 || f.like != f.indexes[0] {
		likeInput.IDs = f.likeIDs // --ids names the rows of the collection
	}
	queries, err := loadSignatures(env, likeInput, f.like)
	if err != nil {
		return fcquery.Results{}, err
	}
	collection, err := loadSignatures(env, env.Input, f.indexes...)
	if err != nil {
		return fcquery.Results{}, err
	}
	return fcquery.Like(collection, queries, f.metric, f.Options)
}

func loadSignatures(env *cli.Env, options ingest.Options, paths ...string) (*search.Collection, error) {
	t, err := env.OpenWith(options, paths...)
	if err != nil {
		return nil, err
	}
	if t.Meta.Kind == table.KindIndex {
		return nil, t.WrongKind("the signatures that --like compares", "")
	}
	return search.Open(t, env.FindVectors)
}
