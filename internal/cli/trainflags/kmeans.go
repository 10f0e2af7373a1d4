// Package trainflags holds the flags that say what to learn, which gossiptrain and peer train share.
package trainflags

import (
	"runtime"

	"github.com/pbnjay/memory"

	"gossipdex/internal/cli"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train"
)

// KMeans is the flags of a codebook.
type KMeans struct {
	train.Options
	// HasAllData lets the vectors be centred on an origin of their own, which peers could not share.
	HasAllData bool
	preparation
	startPath string
	metric    search.Metric
	memory    int
}

// Flags take their defaults from o.
func (o *KMeans) Flags() []cli.Flag {
	o.memory = int(memory.TotalMemory())
	return append([]cli.Flag{
		cli.Int(&o.K, "k", 1, train.MaxK,
			"number of clusters, up to 1,048,576 and to the number of distinct vectors. For photos, 64 suits vlad and 4,096 to 16,384 suit asmk"),
		cli.Int(&o.Iterations, "iterations", 1, 10_000,
			"most passes over the data, not counting the first ones in which the codebook grows; a run usually settles sooner"),
		cli.Float(&o.Tolerance, "tolerance", 0, 1,
			"stop when a pass lowers the error by less than this share; 0 runs all --iterations, without --shift. Unless it is given, a "+
				"large job without privacy noise stops sooner: give 0.0001 for a lower error, at ten or more times the cost"),
		cli.String(&o.startPath, "init", "FILE",
			"start from these vectors or this codebook, which sets -k. A codebook brings its own --scale, --categories and --missing"),
		cli.Choice(&o.metric, "metric", search.Metrics,
			"how the vectors will be compared later. For cosine and dot they are scaled to unit length, here "+
				"and wherever the model is used; by default they are clustered as they are"),
		cli.Bool(&o.Shift, "shift",
			"escape local optima, by moving centres from where they help least to where the "+
				"error is greatest; --shift=false is plain Lloyd's k-means"),
		Epsilon(&o.Simulation),
		cli.Size(&o.memory, "memory",
			"memory to aim for, such as 2G; by default the machine's. Vectors past a quarter of it go "+
				"to a scratch file in TMPDIR, with the same result. Not on Windows"),
	}, o.flags()...)
}

// Load reads the command's vectors, and completes the options.
func (o *KMeans) Load(env *cli.Env) (*train.Data, error) {
	o.Seed = env.Seed
	o.Hurry = !env.IsSet("tolerance")
	if err := o.loadStart(env); err != nil {
		return nil, err
	}
	if env.IsSet("memory") {
		runtime.GC() // ends the grace of a small run, which could overshoot a small budget
		cli.CollectOften()
	}
	data, err := o.load(env, o.memory, func(_ table.Table, layout *ingest.VectorLayout) error {
		if o.Start != nil {
			layout.Origin = o.Start.Origin
		}
		layout.Chooses = o.HasAllData && layout.Origin == nil && !o.IsPrivate() // an origin comes from the data, without noise
		return nil
	})
	cli.CollectOften() // or the nodes' messages would pile up to the size of the data
	if err == nil && data.OnDisk() {
		env.Notef("the vectors pass a quarter of --memory; reading the rest from a scratch file in each pass")
	}
	if err == nil && o.metric != "" {
		err = data.Suit(o.metric)
	}
	return data, err
}

func (o *KMeans) loadStart(env *cli.Env) (err error) {
	if o.startPath == "" {
		return nil
	}
	if o.isAsked() {
		return cli.Usagef("--init goes with none of --scale, --categories and --missing; a codebook that was learnt with them brings them along")
	}
	o.Start, err = cli.Load(env, o.startPath, model.ReadWords)
	if err != nil {
		return err
	}
	if !env.IsSet("k") {
		o.K = o.Start.Words().Rows()
	}
	env.Input = o.Start.Input(env.Input)
	return nil
}

// TellError gives the true error on the data here, which a private run's own figures may understate.
func TellError(env *cli.Env, data *train.Data, m *model.Model) {
	const suspicious = 1.5
	own := data.MeanError(m)
	count, distortion := m.Codebooks[0].Totals()
	recorded := distortion / count
	if m.Training.Epsilon > 0 && own > suspicious*recorded {
		env.Warnf("%s: the true mqe is %.6g, which is %.1f times the model's own estimate; privacy may hide outliers or small clusters here, unless this data was left out", data.Table.Name, own, own/recorded)
	} else {
		env.Notef("%s: the true mqe is %.6g", data.Table.Name, own)
	}
}

// Write says what became of the data's columns, and makes m the command's result.
func (o *KMeans) Write(env *cli.Env, data *train.Data, m *model.Model) error {
	o.tellColumns(env, data)
	return Write(env, m)
}

// Write makes a model the command's result.
func Write(env *cli.Env, m interface {
	TableAs(table.Format) (table.Table, error)
}) error {
	out, err := m.TableAs(env.OutputFormat())
	if err != nil {
		return err
	}
	return env.Write(out)
}

// KMeansTable describes a codebook, for help.
const KMeansTable = `Writes a codebook, with a row for each cluster: word (its number, from 0), vector (its centre), count (its vectors) and
distortion (the sum of their squared distances to the centre). Text and CSV also give the centres in the table's own
columns and units.`
