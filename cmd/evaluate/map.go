package main

import (
	"fmt"
	"io"
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/collection"
	"gossipdex/internal/labels"
	"gossipdex/internal/metrics"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// mapOptions are the flags of evaluate map.
type mapOptions struct {
	labels labels.Rule
	truth  string
	metric search.Metric
	k      int
}

func mapCommand() cli.Command {
	o := &mapOptions{k: 10}
	return reporting(cli.Command{
		Name:    "map",
		Summary: "mean average precision of signatures, results or a Holidays .dat file",
		Args:    "[SIGNATURES… | RESULTS… | DAT]",
		Example: "evaluate map --labels holidays signatures.arrow\nevaluate map --labels holidays --truth holidays_images.dat result.dat",
		Traits:  cli.ReadsVectors,
		Flags: []cli.Flag{
			cli.String(&o.labels, "labels", "RULE", labels.Usage),
			cli.String(&o.truth, "truth", "FILE", "the whole collection, as a table or a list of names; results need it"),
			cli.Choice(&o.metric, "metric", search.Metrics, "similarity, if not the signatures' own or else cosine"),
			cli.Int(&o.k, "k", 1, 1<<30, "depth of precision_at_k").Alias("top"),
		},
	}, o.run)
}

func (o *mapOptions) run(env *cli.Env) (metrics.Figures, table.Meta, error) {
	t, dat, err := env.OpenTableOrText(env.Input, env.Args...)
	if err != nil {
		return nil, table.Meta{}, err
	}
	var figures metrics.Figures
	if dat != nil || metrics.IsResults(t) {
		figures, err = o.ofRankings(env, t, dat)
	} else {
		figures, err = o.ofSignatures(env, t)
	}
	return figures, t.Meta, err
}

func (o *mapOptions) ofRankings(env *cli.Env, t table.Table, dat io.Reader) (metrics.Figures, error) {
	if o.truth == "" {
		return nil, cli.Usagef("%s: rankings need --truth, as they do not show what was missed", t.Name)
	}
	if dat != nil && o.labels == "" {
		o.labels = labels.Holidays
	}
	truth, err := o.readTruth(env)
	if err != nil {
		return nil, err
	}
	retrieval := metrics.NewRetrieval(truth, o.k)
	if dat != nil {
		err = retrieval.AddDat(t.Name, dat)
	} else {
		err = retrieval.AddResults(t)
	}
	if err != nil {
		return nil, err
	}
	return summarise(env, t, retrieval)
}

func (o *mapOptions) ofSignatures(env *cli.Env, t table.Table) (metrics.Figures, error) {
	signatures, err := collection.Open(t, env.FindVectors)
	if err != nil {
		return nil, err
	}
	metric, err := signatures.Metric(o.metric)
	if err != nil {
		return nil, err
	}
	var truth *metrics.Truth
	if o.truth != "" {
		truth, err = o.readTruth(env)
	} else {
		truth, err = metrics.TruthOfSignatures(signatures, o.labels)
	}
	if err != nil {
		return nil, err
	}
	retrieval := metrics.NewRetrieval(truth, o.k)
	if err := retrieval.AddSignatures(signatures, metric); err != nil {
		return nil, err
	}
	figures, err := summarise(env, t, retrieval)
	if err != nil || !usedOwnCodebooks(t) {
		return figures, err
	}
	nodes, err := ingest.Nodes(signatures.Rows)
	if err != nil {
		return nil, err
	}
	return slices.Insert(figures, 1, metrics.Figure{Name: "map_std", Value: retrieval.SpreadOverNodes(signatures.IDs, nodes)}), nil
}

func (o *mapOptions) readTruth(env *cli.Env) (*metrics.Truth, error) {
	t, names, err := env.OpenTableOrText(ingest.Options{}, o.truth)
	switch {
	case err != nil:
		return nil, err
	case names != nil:
		return metrics.TruthOfNames(t.Name, names, o.labels)
	default:
		return metrics.TruthOfTable(t, o.labels)
	}
}

func summarise(env *cli.Env, t table.Table, retrieval *metrics.Retrieval) (metrics.Figures, error) {
	figures, err := retrieval.Figures()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	if n := retrieval.Unasked(); n > 0 {
		env.Warnf("%s: %d of the collection's queries are not in it, and are left out of the mean", t.Name, n)
	}
	if usedOwnCodebooks(t) {
		env.Warnf("%s: made with --own-codebook; where nodes' codebooks differ and a group shares a node, that leaks labels into mAP", t.Name)
	}
	return figures, nil
}

func usedOwnCodebooks(t table.Table) bool {
	return t.Meta.Settings()[collection.OwnCodebookSetting] == true
}
