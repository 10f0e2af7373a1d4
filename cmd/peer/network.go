package main

import (
	"os"
	"runtime"
	"strings"
	"time"

	"gossipdex/internal/cli"
	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/index"
)

// network is the flags that say which network to be in.
type network struct {
	keyPath, listen string
	join            []string
	nodes           int
	timeout         time.Duration
}

func (n *network) memberFlags() []cli.Flag {
	n.listen = p2p.DefaultListen
	return []cli.Flag{
		n.keyFlag(), n.joinFlag(),
		cli.String(&n.listen, "listen", "HOST:PORT",
			"where other peers can reach this one. The default serves only this machine; 0.0.0.0 is "+
				"every address, and port 0 is any free one, which the log names"),
	}
}

func (n *network) clientFlags() []cli.Flag {
	n.timeout = index.DefaultTimeout
	return []cli.Flag{
		n.keyFlag(), n.joinFlag().Required(),
		cli.Int(&n.nodes, "nodes", 0, p2p.MaxPeers, "how many servers you expect; fewer in reach gives a warning"),
		cli.Duration(&n.timeout, "timeout", time.Second, "how long to wait for servers that are not ready or make no progress"),
	}
}

func (n *network) keyFlag() cli.Flag {
	return cli.String(&n.keyPath, "key", "FILE", "the network's key, from peer keygen; the same file on every machine").Required()
}

func (n *network) joinFlag() cli.Flag {
	return cli.Strings(&n.join, "join", "HOST:PORT",
		"the address of any peer of the network; a peer may name its own. Give several, with commas or by repeating the flag, if one may be down")
}

func (n *network) config(env *cli.Env) (c p2p.Config, err error) {
	c = p2p.Config{Listen: n.listen, Log: env.Logger()}
	for _, list := range n.join {
		c.Join = append(c.Join, strings.Split(list, ",")...)
	}
	for _, address := range c.Join {
		if err := p2p.CheckAddress(address); err != nil {
			return c, cli.Usagef("--join: %w", err)
		}
	}
	if err := p2p.CheckAddress(n.listen); err != nil && env.IsSet("listen") {
		return c, cli.Usagef("--listen: %w", err)
	}
	if err := env.Claim(n.keyPath); err != nil {
		return c, err
	}
	c.Key, err = p2p.ReadKey(n.keyPath)
	if err != nil {
		return c, err
	}
	if info, err := os.Stat(n.keyPath); err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		env.Warnf("%s: other users can read or change it (chmod 600 stops that)", n.keyPath)
	}
	return c, nil
}

func (n *network) dial(env *cli.Env, config p2p.Config) (*index.Client, error) {
	client, err := index.Dial(config, n.timeout)
	if err == nil && client.Servers() < n.nodes {
		env.Warnf("only %d of %d servers are in reach", client.Servers(), n.nodes)
	}
	return client, err
}
