package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/cli/trainflags"
	"gossipdex/pkg/model"
	"gossipdex/pkg/train"
)

func encoderCommand() cli.Command {
	o := trainflags.NewEncoder()
	return cli.Command{
		Name:    "encoder",
		Summary: "add to a codebook what an encoder needs to know of the whole collection",
		Args:    "[BAGS…]",
		Example: "gossiptrain encoder --for vlad --model codebook.arrow bags.arrow > encoder.arrow",
		Details: `Learns statistics of the whole collection that make the signatures of encode find more. Reads bags from extract, and
holds them in memory.` + "\n" + trainflags.EncoderTable,
		Traits: cli.Seeded | cli.ReadsVectors,
		Flags:  append(o.Flags(), simulationFlags(&o.Simulation)...),
		Run: func(env *cli.Env) error {
			data, err := o.Load(env)
			if err != nil {
				return err
			}
			m, err := withProgress(env, &o.Simulation, func() (*model.Model, error) { return train.Encoder(data, o.EncoderOptions) })
			if err != nil {
				return err
			}
			warnOfLeftOut(env, m.Training)
			if o.IsPrivate() {
				o.TellError(env, data, m)
			}
			return trainflags.Write(env, m)
		},
	}
}
