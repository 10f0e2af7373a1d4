package main

import (
	"cmp"

	"gossipdex/pkg/cli"
	"gossipdex/pkg/cli/indexflags"
	"gossipdex/pkg/fcindex"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

func (f *flags) revise(env *cli.Env, old table.Seekable) (table.Table, error) {
	index, err := fcindex.Open(old)
	if err != nil {
		return table.Table{}, err
	}
	if err := f.agreeWith(env, index); err != nil {
		return table.Table{}, err
	}
	changes, err := indexflags.ReadChanges(env, f.deletions)
	if err != nil {
		return table.Table{}, err
	}
	progress := env.Progress("publications", 0)
	draft, outcome, err := index.Update(changes, progress.Set)
	progress.Close()
	if err != nil {
		return table.Table{}, err
	}
	indexflags.WarnOfBlanks(env, changes.Put)
	indexflags.WarnOfUnknown(env, outcome)
	env.Notef("%d added, %d replaced, %d deleted", outcome.Added, outcome.Replaced, outcome.Deleted)
	return draft.Table()
}

func (f *flags) agreeWith(env *cli.Env, index *fcindex.Index) error {
	stored, about := index.Settings(), index.About()
	given, givenErr := search.MetricOf(about, f.metric)
	built, builtErr := search.MetricOf(about, "")
	if err := cmp.Or(givenErr, builtErr); err != nil {
		return err
	}
	for _, setting := range []struct {
		flag         string
		given, built any
	}{
		{"scheme", f.Scheme, stored.Scheme}, {"nodes", f.Nodes, stored.Nodes}, {"replicas", f.Replicas, stored.Replicas},
		{"bloom-bits", f.BloomBits, stored.BloomBits}, {"chunk-bits", f.ChunkBits, stored.ChunkBits},
		{"hashes", f.Hashes, stored.Hashes}, {"seed", f.Seed, stored.Seed}, {"metric", given, built},
	} {
		if env.IsSet(setting.flag) && setting.given != setting.built && setting.given != 0 {
			return cli.Usagef("--%s %v: the index was built with %v, which an update keeps", setting.flag, setting.given, setting.built)
		}
	}
	return nil
}
