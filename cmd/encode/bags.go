package main

import (
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/encode"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
)

// ofBags makes the subcommand of an encoder.
func ofBags(kind signature.Kind, summary string, flags []cli.Flag, run func(*cli.Env, encode.Input) (table.Table, error)) cli.Command {
	return byCodebook(cli.Command{
		Name:    kind.Name,
		Summary: "for each bag, " + summary,
		Args:    "[BAGS…]",
		Example: "gossiptrain encoder --for " + kind.Name + " --model codebook.arrow bags.arrow > encoder.arrow\n" +
			"encode " + kind.Name + " --model encoder.arrow bags.arrow > signatures.arrow",
		Flags: flags,
	}, func(env *cli.Env, in encode.Input) (table.Table, error) {
		if learnt := in.Model.Statistics; !learnt.IsEmpty() && learnt.For(kind).IsEmpty() {
			env.Warnf("%s: it was learnt for another encoder, so %s uses only its words", in.Model.Name, kind)
		}
		return run(env, in)
	})
}

// dense encodes by e, once the flags have been read into it.
func dense(e signature.Encoder) func(*cli.Env, encode.Input) (table.Table, error) {
	return func(_ *cli.Env, in encode.Input) (table.Table, error) { return encode.Dense(in, e) }
}

func normFlags(power *float64, cellNorm *bool) []cli.Flag {
	return []cli.Flag{
		cli.Float(power, "power", 0, 1, "exponent of each coordinate"),
		cli.Bool(cellNorm, "cell-norm", "give each cell the same length"),
	}
}

func bowCommand() cli.Command {
	bow := new(signature.DefaultBoW())
	return ofBags(bow.Kind(), "how often each word is the nearest", []cli.Flag{
		cli.Float(&bow.Power, "power", 0, 1, "exponent of each count"),
		cli.Int(&bow.Soft, "soft", 1, 64, "share each descriptor among this many nearest words"),
	}, dense(bow))
}

func vladCommand() cli.Command {
	vlad := signature.DefaultVLAD(signature.Statistics{})
	var plain bool
	return ofBags(vlad.Kind(), "the sum of the residuals in each cell", append(normFlags(&vlad.Power, &vlad.CellNorm),
		cli.Bool(&vlad.UnitResiduals, "unit-residuals", "give each residual the same length; a model's rotations turn on this and --power 0.2 --cell-norm=false"),
		cli.Bool(&plain, "plain", "the paper's form: none of the above, and no rotations"),
	), func(env *cli.Env, in encode.Input) (table.Table, error) {
		if plain && slices.ContainsFunc([]string{"power", "cell-norm", "unit-residuals"}, env.IsSet) {
			return table.Table{}, cli.Usagef("--plain sets --power, --cell-norm and --unit-residuals itself")
		}
		if plain {
			in.Model.Statistics = signature.Statistics{}
			return encode.Dense(in, signature.PlainVLAD())
		}
		usual := signature.DefaultVLAD(in.Model.Statistics)
		return encode.Dense(in, signature.VLAD{
			Power:         unlessSet(env, "power", vlad.Power, usual.Power),
			CellNorm:      unlessSet(env, "cell-norm", vlad.CellNorm, usual.CellNorm),
			UnitResiduals: unlessSet(env, "unit-residuals", vlad.UnitResiduals, usual.UnitResiduals),
		})
	})
}

// unlessSet is the value of a flag that was given, and otherwise usual.
func unlessSet[T any](env *cli.Env, flag string, given, usual T) T {
	if env.IsSet(flag) {
		return given
	}
	return usual
}

func vlatCommand() cli.Command {
	vlat := new(signature.DefaultVLAT())
	return ofBags(vlat.Kind(), "the sums of the residuals and of their outer products in each cell", normFlags(&vlat.Power, &vlat.CellNorm), dense(vlat))
}

func fisherCommand() cli.Command {
	fisher := new(signature.DefaultFisher())
	return ofBags(fisher.Kind(), "how it would move the means and variances of a mixture of Gaussians", normFlags(&fisher.Power, &fisher.CellNorm), dense(fisher))
}

func asmkCommand() cli.Command {
	var asmk signature.ASMK
	var compact signature.Compact
	var isCompact bool
	return ofBags(asmk.Kind(), "the direction of the residuals in each cell that it uses, of a large codebook", []cli.Flag{
		cli.Bool(&isCompact, "compact", "the best for photos: a bit a coordinate, and each word's place, from extract --keypoints"),
		cli.Bool(&compact.Query, "query", "with --compact: the larger form for queries, which finds more"),
		cli.Bool(&asmk.Binary, "binary", "keep one bit a coordinate instead of a byte, and no places"),
	}, func(env *cli.Env, in encode.Input) (table.Table, error) {
		switch {
		case isCompact && asmk.Binary:
			return table.Table{}, cli.Usagef("give --compact or --binary, not both")
		case compact.Query && !isCompact:
			return table.Table{}, cli.Usagef("--query goes with --compact")
		case !isCompact:
			return encode.Sparse(in, asmk)
		}
		if !in.Model.Statistics.For(asmk.Kind()).IsEmpty() {
			env.Notef("%s: --compact uses only its words, not its idf", in.Model.Name)
		}
		return encode.Compact(in, compact)
	})
}
