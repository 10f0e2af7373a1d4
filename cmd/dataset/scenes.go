package main

import (
	"gossipdex/datasets/scenes"
	"gossipdex/internal/cli"
)

func scenesCommand() cli.Command {
	o := scenes.Options{Groups: 30, Views: 3, Width: 400}
	return cli.Command{
		Name:    "scenes",
		Summary: "drawn photos to try search on: several views of each scene, with tags",
		Args:    "-o FOLDER",
		Example: "dataset synth scenes --groups 30 -o photos/",
		Details: `Draws JPEG files named GGGGnn.jpg, for view nn of scene GGGG, which --labels holidays understands. Their tags go to
tags.jsonl.`,
		Traits: cli.Seeded | cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.Int(&o.Groups, "groups", 1, scenes.MaxGroups, "number of scenes, up to 9,000"),
			cli.Int(&o.Views, "views", 1, scenes.MaxViews, "photos of each scene, up to 100"),
			cli.Int(&o.Width, "width", 16, 8192, "width of a photo in pixels"),
		},
		Run: func(env *cli.Env) error {
			folder := env.OutputPath
			if folder == "" && len(env.Args) == 1 {
				folder, env.Args = env.Args[0], nil
			}
			if folder == "" || len(env.Args) > 0 {
				return cli.Usagef("name one folder to fill, with -o")
			}
			o.Seed = env.Seed
			return scenes.Write(folder, o)
		},
	}
}
