package main

import (
	"math"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/duplicates"
	"gossipdex/internal/stage/extract"
)

type duplicatesFlags struct {
	duplicates.Options
	pairs bool
}

func duplicatesCommand() cli.Command {
	f := &duplicatesFlags{pairs: true}
	return cli.Command{
		Name:    "duplicates",
		Summary: "list the photos that are copies of each other, in a folder or across two, and which to keep",
		Args:    "PHOTOS [OTHER]",
		Example: "evaluate duplicates photos/ -o pairs.csv\nevaluate duplicates train/ test/",
		Traits:  cli.PrintsText,
		Flags: []cli.Flag{
			cli.Float(&f.MinScore, "min-score", math.Inf(-1), math.MaxFloat64, "lowest score to keep; 0.99 keeps only identical pictures"),
			cli.Int(&f.Top, "top", 0, math.MaxInt32, "pairs to keep for each query; 0 keeps all"),
			cli.Bool(&f.pairs, "pairs", "give a row for each pair; --pairs=false gives one for each query"),
		},
		Run: f.run,
	}
}

func (f *duplicatesFlags) run(env *cli.Env) error {
	if len(env.Args) != 1 && len(env.Args) != 2 {
		return cli.Usagef("name one folder of photos, or two")
	}
	folders, err := duplicates.Folders(env.Args)
	if err != nil {
		return err
	}
	var paths []string
	for _, folder := range env.Args {
		found, _, err := (&extract.Finder{Paths: []string{folder}}).List()
		if err != nil {
			return err
		}
		paths = append(paths, found...)
	}
	if err := env.Claim(paths...); err != nil {
		return err
	}
	cli.CollectOften()
	progress := env.Progress("images read", len(paths))
	collection, err := duplicates.Read(folders, env, progress.Set)
	progress.Close()
	if err != nil {
		return err
	}
	progress = env.Progress("pictures compared", collection.Pictures())
	results := collection.Pairs(f.Options, progress.Set)
	progress.Close()
	if f.pairs {
		return env.Write(results.Pairs())
	}
	return env.Write(results.Table())
}
