package trainflags

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/collection"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/pca"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train"
)

// PCA is the flags of a projection.
type PCA struct {
	train.ProjectionOptions
	// HasAllData is as for KMeans.
	HasAllData bool
	preparation
	whiten bool
}

// NewPCA gives the defaults.
func NewPCA() *PCA {
	return &PCA{ProjectionOptions: train.ProjectionOptions{Rules: pca.DefaultRules(), Simulation: train.DefaultSimulation()}}
}

// Flags take their defaults from o.
func (o *PCA) Flags() []cli.Flag {
	return append([]cli.Flag{
		cli.Int(&o.Dims, "dims", 1, pca.MaxDims, "number of axes"),
		cli.Bool(&o.whiten, "whiten", "give all axes the same variance"),
		cli.Float(&o.Whitening, "whitening", 0, 1, "go only this share of the way; --whiten is 1"),
		cli.Choice(&o.Metric, "metric", search.Metrics, "similarity, if not the signatures' own, l2 for a table that is scaled or has categories, or else cosine"),
		cli.Int(&o.Iterations, "iterations", 2, 10_000, "most passes over the data, after the one for the mean"),
		cli.Float(&o.Tolerance, "tolerance", 0, 1, "share of the variance kept below which a gain counts as none; 0 runs to the cap"),
		Epsilon(&o.Simulation),
	}, o.flags()...)
}

// Load reads the command's vectors, and completes the options.
func (o *PCA) Load(env *cli.Env) (*train.Data, error) {
	if o.whiten && env.IsSet("whitening") {
		return nil, cli.Usagef("--whiten sets --whitening itself")
	}
	o.Seed = env.Seed
	if o.whiten {
		o.Whitening = 1
	}
	if o.Protocol == train.Central && !env.IsSet("tolerance") {
		o.Tolerance = pca.LocalTolerance
	}
	o.AllowsFewer = !env.IsSet("dims")
	return o.load(env, 0, func(t table.Table, layout *ingest.VectorLayout) error {
		layout.Chooses = o.HasAllData && !o.IsPrivate() // an origin comes from the data, without noise
		return collection.RefuseBags(t, layout)
	})
}

// TellError gives the true error on the data here, which a private run's own figures may understate.
func (o *PCA) TellError(env *cli.Env, data *train.Data, p *model.Projection) {
	const suspicious, slight = 1.5, 0.02
	own, recorded := data.Missed(p), 1-p.Kept()
	if o.IsPrivate() && own > suspicious*recorded+slight {
		env.Warnf("%s: the axes truly miss %.1f%% of its variance, against the model's own estimate of %.1f%%; privacy may hide outliers or small clusters here", data.Table.Name, 100*own, 100*recorded)
	} else {
		env.Notef("%s: the axes truly miss %.1f%% of its variance", data.Table.Name, 100*own)
	}
}

// Write says how much p keeps of the data, and makes it the command's result.
func (o *PCA) Write(env *cli.Env, data *train.Data, p *model.Projection) error {
	o.tellColumns(env, data)
	if axes := p.Axes.Rows(); p.Rank() < axes {
		env.Warnf("%s: its vectors vary along only %d axes, so the other %d are zero", data.Table.Name, p.Rank(), axes-p.Rank())
	}
	if hidden := p.Rank() - p.Resolved(); hidden > 0 {
		env.Warnf("%s: noise hides the variance of the last %d axes; they are given that of the noise, and whitening leaves them short", data.Table.Name, hidden)
	}
	env.Notef("under %s, %d axes keep %.1f%% of the variance", p.Metric, p.Resolved(), 100*p.Kept())
	return Write(env, p)
}
