package main

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/cli/trainflags"
	"gossipdex/pkg/model"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/train"
)

// encoderOptions are the flags of gossiptrain encoder.
type encoderOptions struct {
	train.EncoderOptions
	modelPath string
}

func encoderCommand() cli.Command {
	o := &encoderOptions{EncoderOptions: train.EncoderOptions{Simulation: train.DefaultSimulation(), Iterations: 5}}
	return cli.Command{
		Name:    "encoder",
		Summary: "add to a codebook what an encoder needs to know of the whole collection",
		Args:    "[BAGS…]",
		Example: "gossiptrain encoder --for vlad --model codebook.arrow bags.arrow > encoder.arrow",
		Traits:  cli.Seeded | cli.ReadsVectors,
		Flags: append([]cli.Flag{
			cli.Choice(&o.For, "for", signature.Kinds, "the encoder").Required(),
			cli.String(&o.modelPath, "model", "FILE", "the codebook").Required(),
			cli.Int(&o.Axes, "dims", 1, signature.MaxAxes, "axes to keep in each cell; vlad keeps all, and vlat 32"),
			cli.Int(&o.Iterations, "iterations", 1, 10_000, "for fisher: passes over the data"),
		}, simulationFlags(&o.Simulation)...),
		Run: o.run,
	}
}

func (o *encoderOptions) run(env *cli.Env) (err error) {
	if env.IsSet("dims") && o.For.Learns != signature.CellAxes {
		return cli.Usagef("--dims is for encoders that learn axes, such as vlad and vlat")
	}
	if env.IsSet("iterations") && o.For.Learns != signature.Mixture {
		return cli.Usagef("--iterations is for encoders that learn a mixture, such as fisher")
	}
	o.Seed = env.Seed
	o.Codebook, err = cli.Load(env, o.modelPath, model.Read)
	if err != nil {
		return err
	}
	t, layout, err := env.OpenVectors()
	if err != nil {
		return err
	}
	if err := o.Codebook.VectorType().Accept(layout.Type(t)); err != nil {
		return err
	}
	data, err := train.LoadBags(t, layout)
	if err != nil {
		return err
	}
	if !o.Codebook.Agreed() {
		env.Notef("%s: the nodes' codebooks differ; using that of node %d on all", o.Codebook.Name, o.Codebook.Codebooks[0].Node)
	}
	m, err := withProgress(env, &o.Simulation, func() (*model.Model, error) { return train.Encoder(data, o.EncoderOptions) })
	if err != nil {
		return err
	}
	warnOfLeftOut(env, m.Training)
	return trainflags.Write(env, m)
}
