package main

import (
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// vectorFlags mean something only for an index of vectors.
var vectorFlags = []string{"k", "columns", "vector-column"}

func refuseVectorFlags(env *cli.Env, work string) error {
	if slices.ContainsFunc(vectorFlags, env.IsSet) {
		return cli.Usagef("-k, --columns and --vector-column are for an index of vectors, not for %s", work)
	}
	return nil
}

// wantsVectorIndex reports whether flags ask for an index of vectors, or the table allows no other.
func wantsVectorIndex(env *cli.Env, t table.Table) bool {
	if slices.ContainsFunc(vectorFlags, env.IsSet) {
		return true
	}
	if fcindex.HasSignatures(t) || collection.IsDescribed(t.Schema, t.Meta.TextColumns) || len(t.Meta.TextColumns) > 0 {
		return false
	}
	// One column of numbers is more likely a year or a count, in documents whose keywords were not found.
	layout, err := ingest.FindVectors(t, env.Input)
	return t.Schema.Has(table.Vector) || err == nil && (!layout.IsWide || len(layout.Columns) > 1)
}

func (f *flags) checkVectorFlags(env *cli.Env) error {
	if env.IsSet("nodes") && f.Nodes > 1 || env.IsSet("replicas") && f.Replicas > 1 {
		return cli.Usagef("an index of vectors lies on one node; to spread them over a network, give them cells with encode keywords")
	}
	if env.OutputFormat() != table.Arrow {
		return cli.Usagef("an index of vectors is written only as Arrow, to a pipe or to -o NAME.arrow")
	}
	return refuseFilterFlags(env, "an index of vectors")
}

func (f *flags) indexVectors(env *cli.Env, vectors table.Table) error {
	if err := f.checkVectorFlags(env); err != nil {
		return err
	}
	index, err := fcindex.IndexVectors(vectors, env.FindVectors, search.IndexOptions{Cells: f.k, Metric: f.Metric, Seed: f.Seed})
	if err != nil {
		return err
	}
	return env.WriteSeekable(index)
}

func (f *flags) reviseVectors(env *cli.Env, file table.Seekable) (table.Table, error) {
	if err := f.checkVectorFlags(env); err != nil {
		return table.Table{}, err
	}
	old, err := collection.OpenVectorFile(file)
	if err != nil {
		return table.Table{}, err
	}
	// All is built again, so the settings may change.
	if env.IsSet("k") {
		old.Options.Cells = f.k
	}
	if env.IsSet("metric") {
		old.Options.Metric = f.Metric
	}
	if env.IsSet("seed") {
		old.Options.Seed = f.Seed
	}
	if err := keepText(env, old.Table.Meta.TextColumns); err != nil {
		return table.Table{}, err
	}
	changes, err := indexflags.ReadChanges(env, f.deletions, fcindex.ReadRowChanges)
	if err != nil {
		return table.Table{}, err
	}
	revised, outcome, err := fcindex.UpdateVectors(old, changes, env.FindVectors)
	if err == nil {
		tell(env, outcome)
	}
	return revised, err
}
