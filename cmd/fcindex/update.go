package main

import (
	"cmp"

	"gossipdex/pkg/cli"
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
	changes, err := f.readChanges(env)
	if err != nil {
		return table.Table{}, err
	}
	progress := env.Progress("publications", 0)
	draft, outcome, err := index.Update(changes, progress.Set)
	progress.Close()
	if err != nil {
		return table.Table{}, err
	}
	warnOfBlanks(env, changes.Put)
	if len(outcome.Unknown) > 0 {
		env.Warnf("%d of the ids to delete are not in the index: %s", len(outcome.Unknown), table.Abridge(outcome.Unknown))
	}
	env.Notef("%d added, %d replaced, %d deleted", outcome.Added, outcome.Replaced, outcome.Deleted)
	return draft.Table()
}

// readChanges leaves standard input alone when --delete is all that was given.
func (f *flags) readChanges(env *cli.Env) (changes fcindex.Changes, err error) {
	if len(env.Args) > 0 || len(f.deletions) == 0 {
		t, err := env.Open(env.Args...)
		if err != nil {
			return changes, err
		}
		if changes, err = fcindex.ReadChanges(t); err != nil {
			return changes, err
		}
	}
	changes.Delete = append(changes.Delete, f.deletions...)
	return changes, nil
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
