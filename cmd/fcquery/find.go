package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

func (f *flags) byKeywords(env *cli.Env, progress func(done int)) (fcquery.Results, error) {
	queries, err := f.OpenKeywords(env)
	if err != nil {
		return fcquery.Results{}, err
	}
	indexes, err := f.openIndexes(env)
	if err != nil {
		return fcquery.Results{}, err
	}
	return fcquery.Search(indexes, queries, f.KeywordOptions(), progress)
}

func (f *flags) openIndexes(env *cli.Env) (fcquery.Indexes, error) {
	indexes := make(fcquery.Indexes, len(f.indexes))
	for i, path := range f.indexes {
		file, err := env.OpenSeekable(path, fcindex.Accept)
		if err != nil {
			return nil, err
		}
		if indexes[i], err = fcindex.Open(file); err != nil {
			return nil, err
		}
	}
	return indexes, nil
}

func (f *flags) byLikeness(env *cli.Env, progress func(done int)) (fcquery.Results, error) {
	options := f.LikeOptions(env)
	options.Once = f.once
	likeInput := env.Input
	if f.LikeIDs != "" || len(f.indexes) > 1 || f.Like != f.indexes[0] {
		likeInput.IDs = f.LikeIDs // --ids names the rows of the collection
	}
	queries, err := env.OpenWith(likeInput, f.Like)
	if err != nil {
		return fcquery.Results{}, err
	}
	indexes, signatures, err := f.openCollection(env)
	switch {
	case err != nil:
		return fcquery.Results{}, err
	case indexes != nil && f.once:
		return fcquery.Results{}, cli.Usagef("--once is for signatures that are scanned in full, not for an index")
	case indexes != nil:
		return fcquery.Like(indexes, queries, options, progress)
	case f.Crash > 0 || env.IsSet("probes"):
		return fcquery.Results{}, cli.Usagef("--crash and --probes are for a network, and %s is scanned without one", signatures.Name)
	}
	asked, err := collection.Open(queries, env.FindVectors)
	if err != nil {
		return fcquery.Results{}, err
	}
	return fcquery.Scan(signatures, env.FindVectors, asked, options, progress)
}

// openCollection opens what --index names: indexes, or else signatures.
func (f *flags) openCollection(env *cli.Env) (fcquery.Indexes, table.Table, error) {
	t, err := env.Open(f.indexes...)
	if err != nil || t.Meta.Kind != table.KindIndex {
		return nil, t, err
	}
	if info, err := os.Stat(f.indexes[0]); len(f.indexes) > 1 || err == nil && info.Mode().IsRegular() {
		indexes, err := f.openIndexes(env)
		return indexes, t, err
	}
	piped, err := t.ReadSeekable() // a pipe cannot be opened again
	if err != nil {
		return nil, t, err
	}
	index, err := fcindex.Open(piped)
	return fcquery.Indexes{index}, t, err
}
