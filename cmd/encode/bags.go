package main

import (
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/encode"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
)

// ofBags makes the subcommand of an encoder.
func ofBags(kind signature.Kind, summary, details string, flags []cli.Flag, run func(*cli.Env, encode.Input) (table.Table, error)) cli.Command {
	return byCodebook(cli.Command{
		Name:    kind.Name,
		Summary: summary,
		Args:    "[BAGS…]",
		Example: "gossiptrain encoder --for " + kind.Name + " --model codebook.arrow bags.arrow > encoder.arrow\n" +
			"encode " + kind.Name + " --model encoder.arrow bags.arrow > signatures.arrow",
		Details: details,
		Flags:   flags,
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
		cli.Float(power, "power", 0, 1, "raise each coordinate to this power, from 0 to 1, keeping its sign; lower damps repeated patterns such as bricks"),
		cli.Bool(cellNorm, "cell-norm", "scale each cluster's part of the signature to the same length, so that none dominates"),
	}
}

func bowCommand() cli.Command {
	bow := new(signature.DefaultBoW())
	return ofBags(bow.Kind(), "make bag-of-words signatures, which count an image's descriptors in each cluster",
		`Writes id and vector, of unit length, with a number for each word (cluster) of the codebook. A model from gossiptrain
encoder gives rare words more weight.`, []cli.Flag{
			cli.Float(&bow.Power, "power", 0, 1, "raise each count to this power, from 0 to 1; lower damps repeated patterns such as bricks"),
			cli.Int(&bow.Soft, "soft", 1, 64, "share each descriptor's vote among this many nearest words, up to 64; the nearer get more"),
		}, dense(bow))
}

func vladCommand() cli.Command {
	vlad := signature.DefaultVLAD(signature.Statistics{})
	var plain bool
	return ofBags(vlad.Kind(), "make VLAD signatures, which say how an image's descriptors differ from their clusters' centres",
		`Adds up each cluster's residuals, the descriptors less their nearest centre. Writes id and vector, of unit length, with
K × 128 numbers for SIFT; encode project shortens it. A model from gossiptrain encoder rotates each cluster's sum to its
principal axes, and changes the defaults to --unit-residuals --power 0.2 --cell-norm=false.`, append(normFlags(&vlad.Power, &vlad.CellNorm),
			cli.Bool(&vlad.UnitResiduals, "unit-residuals", "scale each residual to the same length before adding up"),
			cli.Bool(&plain, "plain", "the gossip paper's form: just the sums, scaled to unit length; not with the three flags above"),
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
	return ofBags(vlat.Kind(), "make VLAT signatures, which add covariances to VLAD, and so are larger and find more",
		`Writes id and vector, of unit length. Use a model from gossiptrain encoder, which keeps 32 axes of each cluster: with a
plain codebook of 64 words, a signature takes 2 MB.`, normFlags(&vlat.Power, &vlat.CellNorm), dense(vlat))
}

func fisherCommand() cli.Command {
	fisher := new(signature.DefaultFisher())
	return ofBags(fisher.Kind(), "make Fisher vectors, which say how an image's descriptors would move a mixture of Gaussians",
		`Writes id and vector, of unit length: the gradients by the means and variances. gossiptrain encoder learns the mixture;
a plain codebook stands for a round Gaussian at each word, which finds less.`, normFlags(&fisher.Power, &fisher.CellNorm), dense(fisher))
}

func asmkCommand() cli.Command {
	var asmk signature.ASMK
	var compact signature.Compact
	var isCompact bool
	return ofBags(asmk.Kind(), "make sparse ASMK signatures, which find the most photos; they need thousands of words",
		`For each word (cluster) that an image uses, keeps the direction in which its descriptors lie from the centre. Writes id,
words, weights, and residuals (a byte a coordinate) or signs (a bit). --compact writes the features' positions in place
of weights. Search the result with fcquery --like.`, []cli.Flag{
			cli.Bool(&isCompact, "compact",
				"the best for photos, at a quarter of the size: keeps each word's position, so that matches can be "+
					"checked by geometry. Needs extract --keypoints, and at most 65,536 words"),
			cli.Bool(&compact.Query, "query",
				"with --compact: the form for queries, which finds more. It is over ten times as large, and cannot itself be searched"),
			cli.Bool(&asmk.Binary, "binary",
				"keep a bit a coordinate instead of a byte: smaller, and finds a little less. The dimension must be a multiple of 8. Not with --compact"),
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
