package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/trainflags"
	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/learn"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/model"
	"gossipdex/pkg/privacy"
	"gossipdex/pkg/train"
)

func trainCommand() cli.Command {
	return cli.Command{
		Name:    "train",
		Summary: "learn one model with other peers, each from its own data",
		Example: "peer train kmeans --key net.key --listen 10.0.0.2:4001 --join 10.0.0.1:4001 --nodes 3 bags.arrow -o codebook.arrow",
		Details: `Run it on every machine, with the same flags for the model and the same --nodes and --seed. Peers send sums with noise,
rather than rows, and all write the same model. If one is interrupted, run the same command again. Without the noise
(--epsilon inf), the sums can give single vectors away. See docs/privacy.md.`,
		Subcommands: []cli.Command{kmeansCommand(), encoderCommand(), pcaCommand()},
	}
}

// training is the flags that every model takes.
type training struct {
	network
	learn.Options
	joined p2p.Config
}

func (t *training) flags() []cli.Flag {
	t.Options = learn.DefaultOptions
	return append(t.memberFlags(),
		cli.Int(&t.Nodes, "nodes", 1, p2p.MaxPeers,
			"how many peers train, this one included, up to 256. Training starts when all are present, and never goes on with half or fewer").Required(),
		cli.Duration(&t.Wait, "wait", 0, "with more than half present, start without the rest this long after the last arrival"),
		cli.Duration(&t.Linger, "linger", 0, "once finished, stay this long for missing peers to fetch the model"),
		cli.Duration(&t.Timeout, "timeout", time.Second,
			"fail, and write nothing, after this long with no arrival and no progress; it must outlast one pass over a peer's data"),
		cli.Duration(&t.Tick, "tick", time.Millisecond,
			"the protocol's unit of time. Rounds take 20 to 50 ticks, and stretch to fit slow "+
				"links; raise it on all peers if a message takes over 10 seconds"))
}

// steps are those in which the kinds of model differ.
type steps[M any] struct {
	load  func(*cli.Env) (*train.Data, error)
	part  func(*train.Data) (train.Part[M], error)
	write func(*cli.Env, *train.Data, M) error
}

func (s steps[M]) run(t *training) func(*cli.Env) error {
	return func(env *cli.Env) (err error) {
		t.joined, err = t.config(env) // before the data, which may take long to load
		if err != nil {
			return err
		}
		data, err := s.load(env)
		if err != nil {
			return err
		}
		part, err := s.part(data)
		if err != nil {
			return err
		}
		m, err := takePart(t, part)
		if err != nil {
			return err
		}
		return s.write(env, data, m)
	}
}

// openSeat does without a file only where there is no budget, which a restart would spend a second time.
func openSeat[M any](joined p2p.Config, part train.Part[M]) (*learn.Seat, error) {
	seat, err := learn.OpenSeat(joined.Key, part.Terms, part.Data.Digest())
	switch {
	case err == nil:
		return seat, nil
	case part.IsPrivate():
		return nil, fmt.Errorf("private training must keep a record of its budget in the user's cache folder: %w", err)
	}
	joined.Log.Warn("this peer keeps no record, so after a restart it would be a new peer", "cause", err)
	return learn.NewSeat(), nil
}

func takePart[M any](t *training, part train.Part[M]) (m M, err error) {
	part.Terms["nodes"] = strconv.Itoa(t.Nodes)
	seat, err := openSeat(t.joined, part)
	if err != nil {
		return m, err
	}
	var final gossip.State
	defer func() { seat.Close(final != nil) }()
	host, err := p2p.New(t.joined)
	if err != nil {
		return m, err
	}
	defer host.Close()
	var leftOut float64
	final, leftOut, err = learn.Run(context.Background(), host, part.Task(seat), part.Terms, seat, t.Options)
	if err != nil {
		return m, err
	}
	if account, isPrivate := privacy.AccountOf(final); isPrivate {
		t.joined.Log.Info("spent", "epsilon", account.Epsilon(), "delta", privacy.Delta)
		if account.Abstained > 0 {
			t.joined.Log.Warn("some peers were left out of rounds, as retries or restarts had used up their budgets", "peers", account.Abstained)
		}
	}
	return part.Model(final, leftOut)
}

func kmeansCommand() cli.Command {
	t := new(training)
	o := &trainflags.KMeans{Options: train.DefaultOptions()}
	o.Epsilon = train.PeerEpsilon
	return cli.Command{
		Name:    "kmeans",
		Summary: "cluster all the peers' vectors by k-means, and write the centres as a codebook",
		Args:    "[BAGS… | VECTORS…]",
		Example: "peer train kmeans -k 64 --key net.key --listen 10.0.0.2:4001 --join 10.0.0.1:4001 --nodes 3 bags.arrow -o codebook.arrow",
		Details: `Reads this peer's vectors or bags. On 3 peers, privacy needs at least 100 to 200 vectors for each cluster; with too few,
all stop and say what would work. Under privacy, count and distortion are estimates.` + "\n" + trainflags.KMeansTable,
		Traits: cli.Seeded | cli.ReadsVectors,
		Flags:  append(t.flags(), o.Flags()...),
		Run: steps[*model.Model]{
			load: o.Load,
			part: func(data *train.Data) (train.Part[*model.Model], error) {
				return train.CodebookPart(data, o.Options, t.Nodes)
			},
			write: func(env *cli.Env, data *train.Data, m *model.Model) error {
				trainflags.TellError(env, data, m)
				return o.Write(env, data, m)
			},
		}.run(t),
	}
}
