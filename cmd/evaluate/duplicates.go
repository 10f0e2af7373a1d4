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
		Details: `Finds copies even if cropped, turned, mirrored, shrunk or recompressed, and changes no file. Shots taken moments apart
often pass too, so look at them with evaluate report before you delete. With two folders, only pairs across them count.
  query, id, rank   the two paths, and the pair's place among those of its query
  score             1 for identical files, 0.995 for the same pixels, and up to 0.98 by the share of detail in common
  group             pairs that share a file are in one group
  keep              the group's file with the most pixels; with two folders, keep_folder says where it is`,
		Traits: cli.PrintsText,
		Flags: []cli.Flag{
			cli.Float(&f.MinScore, "min-score", math.Inf(-1), math.MaxFloat64,
				"drop weaker pairs, before groups are formed; 0.99 keeps only identical pictures"),
			cli.Int(&f.Top, "top", 0, math.MaxInt32, "keep only this many pairs for each query, after groups are formed; by default all"),
			cli.Bool(&f.pairs, "pairs", "write a row for each pair; --pairs=false writes one for each query, with the lists ids and scores"),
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
