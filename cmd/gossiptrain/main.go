// Gossiptrain learns a model from data that is spread over simulated nodes.
package main

import (
	"os"

	"gossipdex/internal/cli"
)

func main() {
	os.Exit(cli.Main(cli.Command{
		Name:    "gossiptrain",
		Summary: "learn a model from data that is spread over simulated nodes",
		Example: "gossiptrain kmeans -k 64 bags.arrow > codebook.arrow",
		Details: `Runs a simulated node for each value of the input's node column, which partition adds, and counts every message. A file
without that column is one node's. For real machines use peer train. See docs/training.md.`,
		Subcommands: []cli.Command{kmeansCommand(), encoderCommand(), pcaCommand()},
	}))
}
