package main

import (
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/files"
	"gossipdex/internal/journal"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/table"
)

// journalling is the flags with which a script keeps a large table up to date.
type journalling struct {
	journal, replay, lock string
}

func (j *journalling) journalFlags() []cli.Flag {
	return []cli.Flag{
		cli.String(&j.journal, "journal", "FOLDER",
			"build nothing, but store the input's rows in this folder as they come, so that they outlast an interruption; --replay applies them"),
		cli.String(&j.replay, "replay", "FOLDER", "apply the changes that --journal stored here to --update-table, or to an empty table"),
		cli.String(&j.lock, "lock", "NAME",
			"for scripts, like flock: only wait to lock the file on standard input, called NAME in "+
				"messages. The caller holds the lock until it closes that file"),
	}
}

func (j *journalling) append(env *cli.Env) error {
	if env.OutputPath != "" || env.IsSet("update") || env.IsSet("update-table") || env.IsSet("delete") || env.IsSet("replay") {
		return cli.Usagef("--journal only stores the rows of its input; --replay makes a table of them")
	}
	changes, err := env.OpenDocuments(env.Args...)
	if err != nil {
		return err
	}
	if err := fcindex.AcceptChanges(changes); err != nil {
		return err
	}
	return journal.Append(j.journal, changes)
}

func (j *journalling) replayOn(env *cli.Env, tablePath string) error {
	if len(env.Args) > 0 || env.IsSet("update") || env.IsSet("delete") {
		return cli.Usagef("--replay takes its changes from the journal alone, and makes them to --update-table")
	}
	parts, err := journal.Parts(j.replay)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return table.Table{Name: j.replay}.Errorf("it holds no journal; --journal makes one")
	}
	var old *table.Table
	if tablePath != "" {
		t, err := env.OpenSide(tablePath)
		if err != nil {
			return err
		}
		old = &t
	}
	revised, outcome, err := fcindex.Replay(old, parts)
	if err != nil {
		return err
	}
	if err := env.Write(revised); err != nil {
		return err
	}
	tell(env, *outcome)
	return nil
}

func (j *journalling) takeLock(env *cli.Env) error {
	file, isFile := env.Stdin().(*os.File)
	if !isFile || !env.IsPiped() {
		return cli.Usagef("--lock needs a file on standard input")
	}
	err := files.Lock(file, func() { env.Warnf("%s: another run is at work on it; waiting for that to end", j.lock) })
	return files.WithPath(j.lock, err)
}
