package trainflags

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
	"gossipdex/pkg/train"
	"gossipdex/pkg/train/columns"
)

// preparation is the flags that make vectors of a mixed table.
type preparation struct {
	scale      columns.Scale
	categories []string
	missing    string
}

const missingError, missingMean = "error", "mean"

func (p *preparation) flags() []cli.Flag {
	p.scale, p.missing = columns.None, missingError
	return []cli.Flag{
		cli.Choice(&p.scale, "scale", columns.Scales,
			"give each numeric column the same weight: standard is (x - mean) / standard deviation, and range "+
				"maps it to 0 to 1. Use it when columns have different units. Not for bags"),
		cli.List(&p.categories, "categories", "A,B|text|all",
			"columns to one-hot encode: those named, text (every column of words or booleans; text,zip adds one), or all "+
				"(numbers too, for codes). Each may have up to 1,000 values. By default text is left aside"),
		cli.Choice(&p.missing, "missing", []string{missingError, missingMean},
			"what to do with a missing number (an empty cell, NA, ?, NaN, null): stop with an error, or fill in the column's mean"),
	}
}

func (p *preparation) isAsked() bool {
	return p.scale != columns.None || p.categories != nil || p.missing != missingError
}

// load reads the command's arguments: as a mixed table if that was asked for, or else as vectors, whose layout it lets adjust see first.
func (p *preparation) load(env *cli.Env, memory int, adjust func(table.Table, *ingest.VectorLayout) error) (*train.Data, error) {
	if p.isAsked() {
		return p.loadRaw(env, memory)
	}
	t, layout, err := env.OpenVectors()
	if err != nil {
		return nil, err
	}
	if err := adjust(t, layout); err != nil {
		return nil, err
	}
	return train.LoadWithin(t, layout, memory)
}

func (p *preparation) loadRaw(env *cli.Env, memory int) (*train.Data, error) {
	t, err := env.Open(env.Args...)
	if err != nil {
		return nil, err
	}
	layout, err := ingest.FindFields(t, env.Input, p.categories)
	if err != nil {
		return nil, err
	}
	return train.LoadRaw(t, layout, train.Preparation{Categories: p.categories, Scale: p.scale, FillsMissing: p.missing == missingMean}, memory)
}

// tellColumns says what became of the columns of a table that has been trained on.
func (p *preparation) tellColumns(env *cli.Env, data *train.Data) {
	for _, remark := range data.Remarks {
		env.Warnf("%s: %s", data.Table.Name, remark)
	}
	if recipe := data.Layout.Recipe(); recipe != nil && !recipe.IsList {
		var taken, numbers, categories []string
		for _, c := range recipe.Columns {
			taken = append(taken, c.Name)
			if c.IsCategory() {
				categories = append(categories, c.Name)
			} else {
				numbers = append(numbers, c.Name)
			}
		}
		others := data.Table.Schema.Without(taken...).Without(data.Table.Meta.IDColumn, table.Node).Names()
		parts := slices.Concat(listed("numbers", numbers), listed("categories", categories), listed("left aside", others))
		env.Notef("%s: %d coordinates; %s", data.Table.Name, recipe.Dim(), strings.Join(parts, "; "))
	}
	const most = 0.9
	if name, share := data.LargestColumn(); share > most && p.scale == columns.None {
		env.Warnf("%s: the column %q holds %.4g%% of the variance, so the others hardly count; --scale standard gives all the same weight", data.Table.Name, name, math.Floor(1e4*share)/100)
	}
}

func listed(heading string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: %s", heading, table.Abridge(names))}
}
