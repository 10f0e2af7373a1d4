package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/index"
)

func serveCommand() cli.Command {
	var n network
	folder, forgetAbsent := "peer-data", false
	return cli.Command{
		Name:    "serve",
		Summary: "keep a part of the network's index on disk, and answer for it until stopped",
		Example: "peer serve --key net.key --listen 10.0.0.2:4002 --join 10.0.0.1:4002 --data index",
		Traits:  cli.OwnsOutput,
		Flags: append(n.memberFlags(),
			cli.String(&folder, "data", "DIR", "where this peer keeps its part, its identity and the others' addresses"),
			cli.Int(&n.nodes, "nodes", 0, p2p.MaxPeers, "about how many servers there will be; a new one waits a moment for so many"),
			cli.Bool(&forgetAbsent, "forget-absent", "give up on the servers that are away now, and on what only they held")),
		Run: func(env *cli.Env) error {
			if len(env.Args) > 0 {
				return cli.Usagef("it takes no arguments; peer publish sends it documents")
			}
			config, err := n.config(env)
			if err != nil {
				return err
			}
			server, err := index.NewServer(config, folder)
			if err != nil {
				return err
			}
			defer server.Close()
			server.ForgetAbsent, server.Nodes = forgetAbsent, n.nodes
			return server.Run()
		},
	}
}
