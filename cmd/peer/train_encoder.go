package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/cli/trainflags"
	"gossipdex/pkg/model"
	"gossipdex/pkg/train"
)

func encoderCommand() cli.Command {
	t := new(training)
	o := trainflags.NewEncoder()
	o.Epsilon = train.PeerEpsilon
	return cli.Command{
		Name:    "encoder",
		Summary: "add to a codebook what an encoder needs to know of all the peers' images",
		Args:    "[BAGS…]",
		Example: "peer train encoder --for vlad --model codebook.arrow --key net.key --listen 10.0.0.2:4001 --join 10.0.0.1:4001 --nodes 3 bags.arrow -o encoder.arrow",
		Details: `Reads this peer's bags. All peers must give the same codebook.` + "\n" + trainflags.EncoderTable,
		Traits:  cli.Seeded | cli.ReadsVectors,
		Flags:   append(t.flags(), o.Flags()...),
		Run: steps[*model.Model]{
			load: o.Load,
			part: func(data *train.Data) (train.Part[*model.Model], error) {
				return train.EncoderPart(data, o.EncoderOptions, t.Nodes)
			},
			write: func(env *cli.Env, data *train.Data, m *model.Model) error {
				o.TellError(env, data, m)
				return trainflags.Write(env, m)
			},
		}.run(t),
	}
}
