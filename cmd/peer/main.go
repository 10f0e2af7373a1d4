// Peer trains, keeps an index and searches between real machines.
package main

import (
	"os"

	"gossipdex/internal/cli"
)

func main() {
	os.Exit(cli.Main(cli.Command{
		Name:    "peer",
		Summary: "train, keep an index and search between real machines",
		Example: `peer keygen -o net.key
peer train kmeans --key net.key --listen 10.0.0.2:4001 --join 10.0.0.1:4001 --nodes 3 bags.arrow -o codebook.arrow
peer serve --key net.key --listen 10.0.0.2:4002 --join 10.0.0.1:4002 --data index --share signatures.arrow
peer publish --key net.key --join 10.0.0.1:4002 articles.jsonl
peer query --key net.key --join 10.0.0.1:4002 bloom filter
peer status --key net.key --join 10.0.0.1:4002`,
		Details: `All peers need the same key and must reach each other directly; there is no passage through NAT. Traffic is encrypted,
but whoever has the key can read and change the whole index. See docs/network.md.`,
		Subcommands: []cli.Command{keygenCommand(), trainCommand(), serveCommand(), publishCommand(), queryCommand(), statusCommand()},
	}))
}
