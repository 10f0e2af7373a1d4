package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/internal/files"
	"gossipdex/internal/labels"
	"gossipdex/internal/report"
	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/study"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/pkg/table"
)

// reportOptions are the flags of evaluate report.
type reportOptions struct {
	report.MatchOptions
	images, queryImages []string
	idPrefix, truth     string
	labels              labels.Rule
	layout              string
}

func reportCommand() cli.Command {
	o := &reportOptions{MatchOptions: report.MatchOptions{Queries: 1000, Top: 10}}
	return cli.Command{
		Name:    "report",
		Summary: "one HTML page: each query beside its matches, or plots and tables of figures",
		Args:    "[RESULTS… | FIGURES… TRACES…]",
		Example: "evaluate report --images photos/ --labels folder results.arrow -o report.html\nevaluate report metrics.csv trace.arrow -o report.html",
		Traits:  cli.ReadsTables | cli.ReadsKeywords | cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.Strings(&o.images, "images", "FOLDER", "the photos that were given to extract, for thumbnails; may repeat"),
			cli.Strings(&o.queryImages, "query-images", "PATH", "the photos of the queries, if they are others; may repeat"),
			cli.String(&o.idPrefix, "id-prefix", "TEXT", "as given to extract for --images"),
			cli.String(&o.labels, "labels", "RULE", labels.Usage),
			cli.String(&o.truth, "truth", "FILE", "the whole collection, for its labels and tags"),
			cli.Int(&o.Queries, "queries", 0, math.MaxInt32, "queries to show; 0 shows all"),
			cli.Int(&o.Top, "top", 0, math.MaxInt32, "matches to show for each; 0 shows all"),
			cli.String(&o.layout, "layout", "FILE", "for figures: the sections to show, as JSON; with -o NAME.svg, only their plots"),
		},
		Run: o.run,
	}
}

func (o *reportOptions) run(env *cli.Env) error {
	tables, err := openAll(env)
	if err != nil {
		return err
	}
	render := o.matches
	if o.layout != "" || study.HasSubject(tables, evaluate.Figures()) {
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
	for _, flag := range []string{"images", "query-images", "id-prefix", "labels", "truth", "queries", "top"} {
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

// matches shows search results.
func (o *reportOptions) matches(env *cli.Env, results []table.Table) ([]byte, error) {
	var truth *table.Table
	if o.truth != "" {
		t, err := env.OpenDocuments(o.truth)
		if err != nil {
			return nil, err
		}
		truth = &t
	} else if o.labels != "" && !o.labels.FromIDs() {
		return nil, cli.Usagef("--labels %s needs --truth, the table that has that column", o.labels)
	}
	searches, err := evaluate.ReadSearches(results, truth, o.labels)
	if err != nil {
		return nil, err
	}
	o.Images, err = openAlbum(env, o.images, o.idPrefix)
	if err != nil {
		return nil, err
	}
	o.QueryImages, err = openAlbum(env, o.queryImages, "")
	if err != nil {
		return nil, err
	}
	progress := env.Progress("thumbnails", 0)
	page, missing, err := report.Matches(searches, o.MatchOptions, progress.Set)
	progress.Close()
	switch {
	case len(o.images) == 0:
		env.Notef("for thumbnails, name the photos' folder with --images")
	case len(missing) > 0:
		env.Warnf("no photo could be read for the ids %s", table.Abridge(missing))
	}
	if o.Queries > 0 && o.Queries < len(searches.Rankings) {
		env.Notef("showing the first %d of %d queries; --queries 0 shows all", o.Queries, len(searches.Rankings))
	}
	return page, err
}

func openAlbum(env *cli.Env, paths []string, idPrefix string) (report.Album, error) {
	album, err := evaluate.NewAlbum(paths, idPrefix)
	for _, photo := range album {
		if err := env.Claim(photo.Path); err != nil {
			return nil, err
		}
	}
	return album, err
}
