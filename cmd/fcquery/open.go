package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// openSearched opens what --index names: indexes, or else signatures, which only --like can search.
func (f *flags) openSearched(env *cli.Env) (indexes fcquery.Indexes, signatures table.Table, err error) {
	if f.Like != nil {
		options := env.Input
		options.Keywords = len(f.Keywords) > 0
		signatures, err = env.OpenWith(options, f.indexes...)
		if err != nil || signatures.Meta.Kind != table.KindIndex {
			return nil, signatures, err
		}
	}
	for _, path := range f.indexes {
		var file table.Seekable
		if f.Like != nil && len(f.indexes) == 1 && !isRegular(path) {
			file, err = signatures.ReadSeekable() // a pipe cannot be opened again
		} else {
			file, err = env.OpenSeekable(path, fcindex.Accept)
		}
		if err != nil {
			return nil, table.Table{}, err
		}
		index, err := fcindex.Open(file)
		if err != nil {
			return nil, table.Table{}, err
		}
		indexes = append(indexes, index)
	}
	return indexes, table.Table{}, nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
