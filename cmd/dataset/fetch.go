package main

import (
	"gossipdex/datasets/fetch"
	"gossipdex/internal/cli"
)

func fetchCommand() cli.Command {
	return cli.Command{
		Name:    "fetch",
		Summary: "download, unpack and check a public data set, and print its paths",
		Example: "gossiptrain kmeans -k 64 \"$(dataset fetch census90)\" > codebook.arrow",
		Details: `Files go to -o FOLDER, or else to gossipdex/NAME in the user's cache folder (~/.cache on Linux). A broken download
resumes, and what is there already is only checked. If a public address fails, download the archives yourself and give
--from.`,
		Subcommands: []cli.Command{
			fetching(fetch.Holidays(), "1,491 photos, and their published SIFT descriptors", `extract "$(dataset fetch holidays --only jpg)" > bags.arrow`),
			fetching(fetch.Census90(), "a table of 2,458,285 rows and 68 attributes", "dataset fetch census90 --from us+census+data+1990.zip -o census90/"),
		},
	}
}

func fetching(set fetch.Set, summary, example string) cli.Command {
	var o fetch.Options
	c := cli.Command{
		Name: set.Name, Summary: summary, Example: example, Args: "[-o FOLDER]", Traits: cli.OwnsOutput,
		Flags: []cli.Flag{cli.Strings(&o.From, "from", "PLACE",
			"take the archives from this http, https or ftp mirror or local folder, or name each archive with a --from of its own")},
	}
	if len(set.Parts) > 1 {
		var folders []string
		for _, part := range set.Parts {
			folders = append(folders, part.Folder)
		}
		c.Flags = append(c.Flags, cli.Choice(&o.Only, "only", folders, "fetch just the photos or just the descriptors"))
	}
	c.Run = func(env *cli.Env) error {
		if len(env.Args) > 0 {
			return cli.Usagef("name a folder with -o, and a source with --from")
		}
		o.Folder = env.OutputPath
		o.Progress = func(archive string, total int64) (func(int64), func()) {
			progress := env.Progress("MB of "+archive, int(total/1e6))
			return func(done int64) { progress.Set(int(done / 1e6)) }, progress.Close
		}
		paths, err := fetch.Fetch(set, o)
		if err != nil {
			return err
		}
		env.Notef("if you publish results, cite: %s", set.Credit)
		return env.Print(paths...)
	}
	return c
}
