package main

import (
	"os"
	"slices"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/internal/p2p"
	"gossipdex/pkg/freecore"
)

func keygenCommand() cli.Command {
	shape, path := freecore.DefaultShape, ""
	return cli.Command{
		Name:    "keygen",
		Summary: "make the key of a new network, which also fixes its filter settings",
		Args:    "[FILE]",
		Example: "peer keygen -o net.key",
		Details: `Copy the file to every machine. Only its owner can read it, and an existing file is never replaced. A key cannot be
revoked: a new one makes a new network.`,
		Traits: cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.String(&path, "key", "FILE", "where to write, like -o"),
			cli.Int(&shape.BloomBits, "bloom-bits", 1, freecore.MaxBloomBits,
				"size of the Bloom filter that sums up a document's keywords, a multiple of 64 up to 4,096. Answers are "+
					"exact with any; about 10 for each keyword of a long document keeps them cheap"),
			cli.Int(&shape.Hashes, "hashes", 1, freecore.MaxHashes, "bits that each keyword sets in a filter"),
		},
		Run: func(env *cli.Env) error {
			if err := shape.Validate(); err != nil {
				return cli.Usagef("%w", err)
			}
			paths := slices.DeleteFunc(append(env.Args, path, env.OutputPath), func(p string) bool { return p == "" })
			switch key := p2p.NewKey(shape); len(paths) {
			case 0:
				return printKey(env, key)
			case 1:
				return key.Save(paths[0])
			default:
				return cli.Usagef("name one file for the key")
			}
		},
	}
}

// printKey first closes to others a file that the shell opened for it.
func printKey(env *cli.Env, key p2p.Key) error {
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
		if err := os.Stdout.Chmod(p2p.OwnerOnly); err != nil {
			return err
		}
	}
	return env.Print(strings.TrimSpace(key.Text()))
}
