package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// searched is what --index names: FreeCore's indexes, or inverted files, or an index of vectors, or else signatures to scan.
type searched struct {
	indexes    fcquery.Indexes
	inverted   []*collection.Collection
	vectors    *collection.VectorFile
	signatures table.Table
}

func (f *flags) openSearched(env *cli.Env) (s searched, err error) {
	if f.Like != nil {
		options := env.Input
		options.Keywords = f.Words.Criteria().HasKeywords()
		s.signatures, err = env.OpenWith(options, f.indexes...)
		if err != nil || fcindex.AcceptEither(s.signatures) != nil {
			return s, err
		}
	}
	for _, path := range f.indexes {
		var file table.Seekable
		if f.Like != nil && len(f.indexes) == 1 && !isRegular(path) {
			file, err = s.signatures.ReadSeekable() // a pipe cannot be opened again
		} else {
			file, err = env.OpenSeekable(path, fcindex.AcceptEither)
		}
		switch {
		case err != nil:
		case file.Meta.Kind != table.KindVectorIndex:
			err = s.add(file, f.Like != nil)
		case f.Like == nil:
			err = file.Errorf("it is an index of vectors, which only --like can search")
		case len(f.indexes) > 1:
			err = file.Errorf("an index of vectors is searched by itself; give fcindex all the tables at once")
		default:
			s.vectors, err = collection.OpenVectorFile(file)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *searched) add(file table.Seekable, byLikeness bool) error {
	if file.Meta.Kind != table.KindInverted {
		index, err := fcindex.Open(file)
		s.indexes = append(s.indexes, index)
		return err
	}
	inverted, err := collection.OpenInverted(file)
	if err != nil || byLikeness {
		s.inverted = append(s.inverted, inverted)
		return err
	}
	index, err := fcindex.OpenTags(inverted)
	s.indexes = append(s.indexes, index)
	return err
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
