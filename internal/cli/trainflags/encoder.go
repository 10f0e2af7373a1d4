package trainflags

import (
	"gossipdex/internal/cli"
	"gossipdex/pkg/model"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/train"
)

// Encoder is the flags of an encoder's statistics.
type Encoder struct {
	train.EncoderOptions
	modelPath string
}

// NewEncoder gives the defaults.
func NewEncoder() *Encoder {
	return &Encoder{EncoderOptions: train.EncoderOptions{Simulation: train.DefaultSimulation(), Iterations: 5}}
}

// Flags take their defaults from o.
func (o *Encoder) Flags() []cli.Flag {
	return []cli.Flag{
		cli.Choice(&o.For, "for", signature.Kinds, "the subcommand of encode that will use the model").Required(),
		cli.String(&o.modelPath, "model", "FILE", "the codebook, from kmeans").Required(),
		cli.Int(&o.Axes, "dims", 1, signature.MaxAxes,
			"for vlad and vlat: principal axes to keep in each cluster; fewer make shorter signatures. By default vlad keeps all, and vlat 32"),
		cli.Int(&o.Iterations, "iterations", 1, 10_000, "for fisher: passes over the data"),
		Epsilon(&o.Simulation),
	}
}

// Load reads the command's codebook and bags, and completes the options.
func (o *Encoder) Load(env *cli.Env) (data *train.Data, err error) {
	if env.IsSet("dims") && o.For.Learns != signature.CellAxes {
		return nil, cli.Usagef("--dims is for encoders that learn axes, such as vlad and vlat")
	}
	if env.IsSet("iterations") && o.For.Learns != signature.Mixture {
		return nil, cli.Usagef("--iterations is for encoders that learn a mixture, such as fisher")
	}
	o.Seed = env.Seed
	o.Codebook, err = cli.Load(env, o.modelPath, model.Read)
	if err != nil {
		return nil, err
	}
	t, layout, err := env.OpenVectors()
	if err != nil {
		return nil, err
	}
	if err := o.Codebook.VectorType().Accept(layout.Type(t)); err != nil {
		return nil, err
	}
	if o.IsPrivate() {
		data, err = train.LoadBagsAbout(t, layout, o.Codebook.Origin)
	} else {
		data, err = train.LoadBags(t, layout)
	}
	if err == nil && !o.Codebook.Agreed() {
		env.Notef("%s: the nodes' codebooks differ; using that of node %d on all", o.Codebook.Name, o.Codebook.Codebooks[0].Node)
	}
	return data, err
}

// TellError gives the true error on the data here, where privacy may have hidden outliers.
func (o *Encoder) TellError(env *cli.Env, data *train.Data, m *model.Model) {
	if misfit := data.Misfit(m, o.For); misfit != "" {
		env.Notef("%s: %s", data.Table.Name, misfit)
	}
}

// EncoderTable describes an encoder model, for help.
const EncoderTable = `Writes the codebook with more columns: idf (a weight that favours rare words) for bow and asmk; axes and axis_variances
(a PCA of each cluster) for vlad and vlat; prior, mean and variances (a Gaussian mixture) for fisher.`
