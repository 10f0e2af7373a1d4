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
		Details: `Start one on each machine; each logs "settled" once all is in place. Changes and complete answers need more than half of
the servers, so three outlast the absence of one. See docs/network.md.`,
		Traits: cli.OwnsOutput,
		Flags: append(f.memberFlags(),
			cli.String(&f.options.Folder, "data", "DIR",
				"the folder for this server's part of the index, its identity and the others' addresses; it is not encrypted"),
			cli.Int(&f.options.Nodes, "nodes", 0, p2p.MaxPeers,
				"about how many servers there will be, up to 256. Above 1, a server with an empty "+
					"folder waits for another; 1 lets it start a network alone"),
			cli.Bool(&f.options.ForgetAbsent, "forget-absent",
				"give up for good on the servers that do not answer now, and on what only they held; then run peer publish "+
					"--mirror again. Give it for one start, and never on the smaller side of a split network"),
			cli.String(&f.sharing.Signatures, "share", "FILE",
				"answer --like queries from this table of encode asmk, which stays on this machine, in memory, and "+
					"is read again when it changes. Anyone with the key can see its ids, tags and other columns"),
			cli.String(&f.sharing.Publisher, "publisher", "NAME",
				"for --share: the name beside its matches, which no other running server may have; by default one made from this account and --data"),
			cli.String(&f.sharing.Photos, "thumbnails", "FOLDER",
				"for --share: let anyone with the key have copies of up to 192 pixels of the photos in this folder; by default none are sent")),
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
