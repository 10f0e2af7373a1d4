// Dataset fetches or makes data to try the toolkit on.
package main

import (
	"os"

	"gossipdex/internal/cli"
)

func main() {
	const example = "dataset synth scenes -o photos/"
	os.Exit(cli.Main(cli.Command{
		Name:    "dataset",
		Summary: "fetch or make data to try the toolkit on",
		Example: example,
		Subcommands: []cli.Command{fetchCommand(), sampleCommand(), {
			Name:        "synth",
			Summary:     "make up a data set",
			Example:     example,
			Subcommands: []cli.Command{scenesCommand(), descriptionsCommand(), queriesCommand(), gaussiansCommand(), censusCommand(), signaturesCommand()},
		}},
	}))
}
