package main

import (
	"gossipdex/datasets/scenes"
	"gossipdex/internal/cli"
)

func scenesCommand() cli.Command {
	o := scenes.Options{Groups: 30, Views: 3, Width: 400}
	return cli.Command{
		Name:    "scenes",
		Summary: "groups of views of made-up scenes, named as in Holidays, and their tags",
		Args:    "-o FOLDER",
		Example: "dataset synth scenes --groups 30 -o photos/",
		Traits:  cli.Seeded | cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.Int(&o.Groups, "groups", 1, scenes.MaxGroups, "number of scenes"),
			cli.Int(&o.Views, "views", 1, scenes.MaxViews, "photos of each scene"),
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
