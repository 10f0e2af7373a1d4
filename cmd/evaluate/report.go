package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/internal/files"
	"gossipdex/internal/labels"
	"gossipdex/internal/report"
	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/study"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/table"
)

// reportOptions are the flags of evaluate report.
type reportOptions struct {
	report.MatchOptions
	images, queryImages []string
	publishers          []string
	idPrefix, truth     string
	labels              labels.Rule
	layout              string
}

func reportCommand() cli.Command {
	o := &reportOptions{MatchOptions: report.MatchOptions{Queries: 1000, Top: 10}}
	return cli.Command{
		Name:    "report",
		Summary: "one HTML page: each query beside its matches, groups of duplicates, or plots and tables of figures",
		Args:    "[RESULTS… | PAIRS… | FIGURES… TRACES…]",
		Example: "evaluate report --images photos/ --labels folder results.arrow -o report.html\nevaluate report metrics.csv trace.arrow -o report.html",
		Details: `Reads search results, pairs of duplicates, figures and traces, or the profiles of evaluate clusters --long. The page
needs no other file, so it can be sent as it is. For figures, -o NAME.svg writes the plots alone, and only --layout
applies.`,
		Traits: cli.ReadsTables | cli.ReadsKeywords | cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.Strings(&o.images, "images", "FOLDER", "the folder of photos that was searched, for thumbnails; not an archive. May repeat"),
			cli.Strings(&o.queryImages, "query-images", "PATH",
				"the queries' photos, if they are not in --images; for duplicates across two folders, the first. May repeat"),
			cli.Strings(&o.publishers, "publisher", "NAME", "for a network's results: whose photos --images and --truth are; once, or once for each --images"),
			cli.String(&o.idPrefix, "id-prefix", "TEXT", "the --id-prefix that extract was given for --images"),
			cli.String(&o.labels, "labels", "RULE", "to mark matches right or wrong, "+labels.Usage),
			cli.String(&o.truth, "truth", "FILE", "a table of the whole collection, for its tags and the column of --labels (by default label)"),
			cli.Int(&o.Queries, "queries", 0, math.MaxInt32, "queries or groups to show; 0 shows all. Each photo adds about 8 kB to the page"),
			cli.Int(&o.Top, "top", 0, math.MaxInt32, "matches or copies to show for each; 0 shows all"),
			cli.String(&o.layout, "layout", "FILE",
				"for figures: a JSON file that says which plots and tables to show (see docs/replay.md). By "+
					"default, figures are plotted against the setting with most values"),
		},
		Run: o.run,
	}
}

func (o *reportOptions) run(env *cli.Env) error {
	var tables []table.Table
	for _, path := range inputPaths(env) {
		t, err := env.OpenSide(path)
		switch {
		case err == nil:
			tables = append(tables, t)
		case errors.Is(err, ingest.ErrEmpty) && table.FormatOf(path) == table.JSONLines && o.layout == "":
			env.Notef("%v", err) // as a table without rows is in that format, which has no header
		default:
			return err
		}
	}
	render := o.matches
	if o.layout != "" || study.HasSubject(slices.DeleteFunc(slices.Clone(tables), evaluate.HoldsMatches), evaluate.Figures()) {
		render = o.figures
	}
	page, err := render(env, tables)
	if err != nil {
		return err
	}
	return env.WriteBytes(page)
}

// figures shows figures, traces and codebooks: as a page, or only their plots if -o names an SVG file.
func (o *reportOptions) figures(env *cli.Env, tables []table.Table) ([]byte, error) {
	for _, flag := range []string{"images", "query-images", "publisher", "id-prefix", "labels", "truth", "queries", "top"} {
		if env.IsSet(flag) {
			return nil, cli.Usagef("--%s is for search results, not figures", flag)
		}
	}
	layout, err := readLayout(env, o.layout)
	if err != nil {
		return nil, err
	}
	s, err := study.New(tables, evaluate.Figures(), layout)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(filepath.Ext(env.OutputPath), ".svg") {
		return report.Figures(s)
	}
	charts := s.Charts()
	if len(charts) == 0 {
		return nil, fmt.Errorf("%s: these figures give tables, but nothing to draw", env.OutputPath)
	}
	return chart.SVG(charts...)
}

func readLayout(env *cli.Env, path string) (study.Layout, error) {
	if path == "" {
		return study.Layout{}, nil
	}
	if err := env.Claim(path); err != nil {
		return study.Layout{}, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return study.Layout{}, files.WithPath(path, err)
	}
	layout, err := study.ParseLayout(text)
	return layout, files.WithPath(path, err)
}
