package main

import (
	"gossipdex/pkg/cli"
	"gossipdex/pkg/fcquery"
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
	tables := make([]table.Table, len(f.indexes))
	for i, path := range f.indexes {
		if tables[i], err = env.OpenSide(path); err != nil {
			return fcquery.Results{}, err
		}
	}
	indexes, err := fcquery.ReadIndexes(tables)
	if err != nil {
		return fcquery.Results{}, err
	}
	progress := env.Progress("queries", 0)
	defer progress.Close()
	return indexes.Search(queries, fcquery.KeywordOptions{Options: f.Options, Exact: f.exact, Seed: env.Seed}, progress.Set)
}

func (f *flags) byLikeness(env *cli.Env) (fcquery.Results, error) {
	queries, err := loadSignatures(env, f.like)
	if err != nil {
		return fcquery.Results{}, err
	}
	collection, err := loadSignatures(env, f.indexes...)
	if err != nil {
		return fcquery.Results{}, err
	}
	return fcquery.Like(collection, queries, f.metric, f.Options)
}

func loadSignatures(env *cli.Env, paths ...string) (*search.Collection, error) {
	t, err := env.Open(paths...)
	if err != nil {
		return nil, err
	}
	if t.Meta.Kind == table.KindIndex {
		return nil, t.WrongKind("the signatures that --like compares", "")
	}
	layout, err := env.FindVectors(t)
	if err != nil {
		return nil, err
	}
	return search.Load(t, layout)
}
