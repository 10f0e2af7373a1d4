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
		cli.Int(&o.Dims, "dims", 1, pca.MaxDims, "number of axes to keep, up to 2,048. The default falls to the data's dimension if that is less"),
		cli.Bool(&o.whiten, "whiten", "scale all axes to the same variance; for photo search this tends to find less"),
		cli.Float(&o.Whitening, "whitening", 0, 1, "whiten only in part, from 0 (not at all) to 1 (as --whiten)"),
		cli.Choice(&o.Metric, "metric", search.Metrics,
			"how the vectors will be compared: cosine scales them to unit length and centres them, l2 only centres, and "+
				"dot does neither. By default the table's own, l2 for a mixed table, or else cosine"),
		cli.Int(&o.Iterations, "iterations", 2, 10_000, "most passes over the data, after the one for the mean"),
		cli.Float(&o.Tolerance, "tolerance", 0, 1,
			"stop when more passes would add less than this share to the variance kept; 0 runs all --iterations. "+
				"Unless given, it is 0.0001 for --protocol central. No effect with privacy noise"),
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

// PCATable describes a projection, for help.
const PCATable = `Writes a row for each axis: component (its number), vector (its direction) and variance. Component -1 holds the mean and
the total variance.`
