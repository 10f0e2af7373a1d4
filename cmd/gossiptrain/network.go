package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/sim"
	"gossipdex/pkg/model"
	"gossipdex/pkg/train"
)

// networkFlags describe the simulated network. A tick is the mean interval of a node's clock.
func networkFlags(c *sim.Conditions) []cli.Flag {
	return []cli.Flag{
		cli.Choice(&c.Graph, "graph", sim.Graphs, "which nodes can talk to each other; in complete, all can"),
		cli.Int(&c.Degree, "degree", 2, 256, "for small-world and regular: neighbours of each node, rounded down to even"),
		cli.Float(&c.Loss, "loss", 0, 1, "share of messages that are lost, from 0 to 1"),
		cli.Float(&c.Duplicate, "duplicate", 0, 1, "share of messages that arrive twice"),
		cli.Float(&c.Delay, "delay", 0, 100,
			"mean of a random (exponential) delay on each message, in ticks; a tick is the mean time between two turns of a node"),
		cli.Float(&c.Crash, "crash", 0, 1, "share of nodes that stop for good, within about the first 20 iterations; one always survives"),
		cli.Float(&c.Late, "late", 0, 1, "share of nodes that join only during the run"),
		cli.Float(&c.Slow, "slow", 0, 1, "share of nodes that run --slowness times slower"),
		cli.Float(&c.Slowness, "slowness", 1, 1000, "how many times slower the nodes of --slow are"),
		cli.Float(&c.Partition, "partition", 0, 1, "share of nodes that are cut off from the rest for --partition-ticks"),
		cli.Float(&c.PartitionTicks, "partition-ticks", 0, 1e5, "how long --partition lasts, in ticks"),
		cli.Bool(&c.Connections, "connections", "let nodes know which others are running and in reach, as real peers do; lean then waits for all of those"),
		cli.Bool(&c.Encoded, "encoded", "a check of lean: send its messages as bytes, and fail if a real peer would refuse one. The model is the same"),
	}
}

func warnOfIdleNetwork(env *cli.Env, s train.Simulation) {
	if s.Protocol == train.Central && s.Network != train.DefaultSimulation().Network {
		env.Warnf("--protocol central has no network, so its conditions mean nothing")
	}
}

func warnOfLeftOut(env *cli.Env, t model.Training) {
	if t.LeftOut > 0 {
		env.Warnf("the model leaves out %.3g%% of the live network, whose reports came too late or not at all", 100*t.LeftOut)
	}
}

// simulationFlags say where a task other than k-means is carried out.
func simulationFlags(s *train.Simulation) []cli.Flag {
	return append([]cli.Flag{cli.Choice(&s.Protocol, "protocol", train.TaskProtocols,
		"how nodes learn together: lean by gossip, or central with all the data in one place")}, networkFlags(&s.Network)...)
}

// withProgress shows the rounds of s while learn runs.
func withProgress[M any](env *cli.Env, s *train.Simulation, learn func() (M, error)) (M, error) {
	warnOfIdleNetwork(env, *s)
	cli.CollectOften()
	progress := env.Progress("rounds", 0)
	defer progress.Close()
	s.Progress = progress.Set
	return learn()
}
