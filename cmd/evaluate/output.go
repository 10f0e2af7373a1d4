package main

import (
	"io"

	"gossipdex/internal/cli"
)

// writeFile writes the file of -o, whole or not at all, for a subcommand that owns its output.
func writeFile(env *cli.Env, write func(io.Writer) error) error {
	out, err := env.Create(env.OutputPath)
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := write(out); err != nil {
		return err
	}
	return out.Commit()
}
