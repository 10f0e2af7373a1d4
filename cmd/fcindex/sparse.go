package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/collection"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/table"
)

func (f *flags) invert(env *cli.Env, signatures table.Table) error {
	if err := refuseFreeCoreFlags(env, "sparse signatures"); err != nil {
		return err
	}
	if env.OutputFormat() != table.Arrow {
		return cli.Usagef("an inverted file is written only as Arrow, to a pipe or to -o NAME.arrow")
	}
	nodes := 0
	if env.IsSet("nodes") {
		nodes = f.Nodes
	}
	if nodes > 0 && signatures.Schema.Has(table.Node) {
		env.Notef("%s: each row stays on the node that it names, whatever --nodes says", signatures.Name)
	}
	progress := env.Progress("signatures", 0)
	defer progress.Close()
	inverted, err := fcindex.Invert(signatures, nodes, progress.Set)
	if err != nil {
		return err
	}
	return env.WriteSeekable(inverted)
}

func (f *flags) reviseInverted(env *cli.Env, file table.Seekable) (table.Table, error) {
	if err := refuseFreeCoreFlags(env, "an update of sparse signatures", "nodes"); err != nil {
		return table.Table{}, err
	}
	old, err := collection.OpenInverted(file)
	if err != nil {
		return table.Table{}, err
	}
	if err := keepText(env, old.Table.Meta.TextColumns); err != nil {
		return table.Table{}, err
	}
	changes, err := indexflags.ReadChanges(env, f.deletions, fcindex.ReadRowChanges)
	if err != nil {
		return table.Table{}, err
	}
	revised, outcome, err := fcindex.UpdateInverted(old, changes)
	return revised.Finally(func() error {
		tell(env, *outcome)
		return nil
	}), err
}
