package main

import (
	"cmp"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

func (f *flags) updateIndex(env *cli.Env) error {
	return env.Revise(f.update, fcindex.AcceptEither, func(old table.Seekable) (table.Table, error) {
		switch old.Meta.Kind {
		case table.KindInverted:
			return f.reviseInverted(env, old)
		case table.KindVectorIndex:
			return f.reviseVectors(env, old)
		default:
			return f.revise(env, old)
		}
	})
}

func (f *flags) revise(env *cli.Env, old table.Seekable) (table.Table, error) {
	if err := refuseVectorFlags(env, "a FreeCore index"); err != nil {
		return table.Table{}, err
	}
	index, err := fcindex.Open(old)
	if err != nil {
		return table.Table{}, err
	}
	if err := f.agreeWith(env, index); err != nil {
		return table.Table{}, err
	}
	if err := keepText(env, index.TextColumns()); err != nil {
		return table.Table{}, err
	}
	changes, err := indexflags.ReadChanges(env, f.deletions, fcindex.ReadChanges)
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
	tell(env, outcome)
	return draft.Table()
}

// refuseFreeCoreFlags is for work in which FreeCore takes no part. It refuses some more flags too.
func refuseFreeCoreFlags(env *cli.Env, work string, more ...string) error {
	return cmp.Or(refuseVectorFlags(env, work), refuseFilterFlags(env, work, append(more, "replicas", "metric")...))
}

// refuseFilterFlags refuses the flags of FreeCore's filters, and some more.
func refuseFilterFlags(env *cli.Env, work string, more ...string) error {
	for _, flag := range append(more, "scheme", "bloom-bits", "chunk-bits", "hashes") {
		if env.IsSet(flag) {
			return cli.Usagef("--%s is for a FreeCore index, not for %s", flag, work)
		}
	}
	return nil
}

func (f *flags) reviseTable(env *cli.Env) error {
	if err := refuseFreeCoreFlags(env, "--update-table", "update", "nodes"); err != nil {
		return err
	}
	old, err := env.OpenWith(ingest.Options{Keywords: true, KeywordSeparator: env.Input.KeywordSeparator}, f.updateTable)
	if err == nil && len(old.Meta.TextColumns) > 0 {
		err = keepText(env, old.Meta.TextColumns)
	}
	if err != nil {
		return err
	}
	changes, err := indexflags.ReadChanges(env, f.deletions, fcindex.ReadRowChanges)
	if err != nil {
		return err
	}
	revised, outcome, err := fcindex.UpdateTable(old, changes)
	if err == nil {
		err = env.Write(revised)
	}
	if err == nil {
		tell(env, *outcome)
	}
	return err
}

func tell(env *cli.Env, outcome fcindex.Outcome) {
	indexflags.WarnOfUnknown(env, outcome.Unknown)
	env.Notef("%d added, %d replaced, %d deleted", outcome.Added, outcome.Replaced, outcome.Deleted)
}

func (f *flags) agreeWith(env *cli.Env, index *fcindex.Index) error {
	given, givenErr := index.File.Metric(f.Metric)
	built, builtErr := index.File.Metric("")
	if err := cmp.Or(givenErr, builtErr); err != nil {
		return err
	}
	for _, setting := range []struct {
		flag         string
		given, built any
	}{
		{"scheme", f.Scheme, index.Scheme}, {"nodes", f.Nodes, index.Nodes}, {"replicas", f.Replicas, index.Replicas},
		{"bloom-bits", f.BloomBits, index.BloomBits}, {"chunk-bits", f.ChunkBits, index.ChunkBits},
		{"hashes", f.Hashes, index.Hashes}, {"seed", f.Seed, index.Seed}, {"metric", given, built},
	} {
		if env.IsSet(setting.flag) && setting.given != setting.built && setting.given != 0 {
			return cli.Usagef("--%s %v: the index was built with %v, which an update keeps", setting.flag, setting.given, setting.built)
		}
	}
	return nil
}

// keepText has the changes split as the index was.
func keepText(env *cli.Env, columns []string) error {
	if given, built := listed(env.Input.TextColumns), listed(columns); env.IsSet("text-column") && given != built {
		return cli.Usagef("--text-column %s: the index was built with %s, which an update keeps", given, built)
	}
	indexflags.InheritText(env, columns, "the index searches that column's words, so add it (its cells may be empty), or build the index again without it")
	return nil
}

// listed is the same for the same columns, whatever their order and case.
func listed(columns []string) string {
	return cmp.Or(strings.Join(keywords.NewSet(columns), ", "), "none")
}
