package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/stage/peer"
)

// inspecting is the flags of peer status.
type inspecting struct {
	network
	publishers bool
}

func statusCommand() cli.Command {
	f := new(inspecting)
	return cli.Command{
		Name:    "status",
		Summary: "list the network's servers and their health, or its publishers",
		Example: `peer status --key net.key --join 10.0.0.1:4002
peer status --key net.key --join 10.0.0.1:4002 --publishers`,
		Details: `Writes a row for each server. It exits with 0 if any answered, so a monitor should read the table.
  address, health     health is up, copying, starting, cut off (from the majority), full, damaged or away
  role                leader, voter or follower, in agreeing on who is a member
  shards, to_copy     how many of the index's 512 parts it holds, and has still to fetch
  publisher, shared   the name under which it shares photos, and how many
  cause               the error behind a bad health, or why it cannot share`,
		Traits: cli.PrintsText,
		Flags: append(f.clientFlags(), cli.Bool(&f.publishers, "publishers",
			"write a row for each publisher instead: its documents, published or shared, and whether that count is complete")),
		Run: f.run,
	}
}

func (f *inspecting) run(env *cli.Env) error {
	if len(env.Args) > 0 {
		return cli.Usagef("it takes no arguments")
	}
	config, err := f.config(env)
	if err != nil {
		return err
	}
	client, err := f.dial(env, config)
	if err != nil {
		return err
	}
	defer client.Close()
	if obstacle := client.Obstacle(); obstacle != nil {
		env.Warnf("the network takes no change just now: %v", obstacle)
	}
	if !f.publishers {
		return env.Write(peer.Servers(client))
	}
	publishers, err := peer.Publishers(client)
	if err != nil {
		return err
	}
	return env.Write(publishers)
}
