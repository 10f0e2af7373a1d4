// Gossiptrain learns a model from data that is spread over simulated nodes.
package main

import (
	"os"

	"gossipdex/internal/cli"
)

func main() {
	os.Exit(cli.Main(cli.Command{
		Name:        "gossiptrain",
		Summary:     "learn a model from data that is spread over simulated nodes",
		Example:     "gossiptrain kmeans -k 64 bags.arrow > codebook.arrow",
		Subcommands: []cli.Command{kmeansCommand(), encoderCommand(), pcaCommand()},
	}))
}
