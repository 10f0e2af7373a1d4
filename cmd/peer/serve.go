package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/index"
	"gossipdex/internal/replica"
	"gossipdex/internal/stage/peer"
)

// serving is the flags of peer serve.
type serving struct {
	network
	options index.Options
	sharing peer.Sharing
}

func serveCommand() cli.Command {
	f := &serving{options: index.Options{Folder: "peer-data"}}
	return cli.Command{
		Name:    "serve",
		Summary: "keep a part of the network's index, and answer for it and for any signatures that it shares, until stopped",
		Example: `peer serve --key net.key --listen 10.0.0.2:4002 --join 10.0.0.1:4002 --data index
peer serve --key net.key --listen 10.0.0.2:4002 --join 10.0.0.1:4002 --share signatures.arrow --publisher lab-a`,
		Traits: cli.OwnsOutput,
		Flags: append(f.memberFlags(),
			cli.String(&f.options.Folder, "data", "DIR", "where this peer keeps its part, its identity and the others' addresses"),
			cli.Int(&f.options.Nodes, "nodes", 0, p2p.MaxPeers, "about how many servers there will be; above 1, an empty one starts no network alone"),
			cli.Bool(&f.options.ForgetAbsent, "forget-absent", "give up on the servers that are away now, and on what only they held"),
			cli.String(&f.sharing.Signatures, "share", "FILE", "answer --like from this table of sparse signatures, which stays here and may change"),
			cli.String(&f.sharing.Publisher, "publisher", "NAME", "for --share: the name beside its matches, if not one made from this account and --data"),
			cli.String(&f.sharing.Photos, "thumbnails", "FOLDER", "for --share: let askers have small copies of its photos, which are in this folder")),
		Run: f.run,
	}
}

func (f *serving) run(env *cli.Env) error {
	switch {
	case len(env.Args) > 0:
		return cli.Usagef("it takes no arguments; peer publish sends it documents, and --share takes one table of signatures")
	case env.IsSet("share") && (f.sharing.Signatures == "" || f.sharing.Signatures == "-"):
		return cli.Usagef("--share needs a file")
	case env.IsSet("thumbnails") && f.sharing.Photos == "":
		return cli.Usagef("--thumbnails needs a folder")
	case !env.IsSet("share") && (env.IsSet("publisher") || env.IsSet("thumbnails")):
		return cli.Usagef("--publisher and --thumbnails go with --share")
	}
	if err := checkPublisher(env, f.sharing.Publisher); err != nil {
		return err
	}
	config, err := f.config(env)
	if err == nil && env.IsSet("share") {
		f.options.Sharing, err = f.share(env)
	}
	if err != nil {
		return err
	}
	return index.Serve(config, f.options)
}

func (f *serving) share(env *cli.Env) (_ replica.Sharing, err error) {
	if f.sharing.Publisher == "" {
		f.sharing.Publisher, err = peer.OwnSharer(f.options.Folder)
	}
	if err != nil {
		return replica.Sharing{}, err
	}
	return peer.Share(f.sharing, env.Logger())
}
