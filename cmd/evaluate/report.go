package main

import (
	"io"
	"math"
	"slices"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/internal/labels"
	"gossipdex/internal/report"
	"gossipdex/internal/report/study"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/pkg/table"
)

// reportOptions are the flags of evaluate report.
type reportOptions struct {
	report.MatchOptions
	images, queryImages []string
	idPrefix, truth     string
	layout              string
}

func reportCommand() cli.Command {
	o := &reportOptions{MatchOptions: report.MatchOptions{Queries: 1000, Top: 10}}
	return cli.Command{
		Name:    "report",
		Summary: "one HTML page: each query beside its matches, or plots and tables of figures",
		Args:    "[RESULTS… | FIGURES… TRACES…]",
		Example: "evaluate report --images photos/ --labels folder results.arrow -o report.html\nevaluate report metrics.csv trace.arrow -o report.html",
		Traits:  cli.OwnsOutput,
		Flags: []cli.Flag{
			cli.Strings(&o.images, "images", "FOLDER", "the photos that were given to extract, for thumbnails; may repeat"),
			cli.Strings(&o.queryImages, "query-images", "PATH", "the photos of the queries, if they are others; may repeat"),
			cli.String(&o.idPrefix, "id-prefix", "TEXT", "as given to extract for --images"),
			cli.String(&o.Catalogue.Rule, "labels", "RULE", labels.Usage),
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
	if o.layout != "" || slices.ContainsFunc(tables, study.IsSubject) {
		return reportFigures(env, o.layout, tables)
	}
	t, err := table.Join(tables)
	if err != nil {
		return err
	}
	section, err := o.matches(env, t)
	if err != nil {
		return err
	}
	return writePage(env, section)
}

func writePage(env *cli.Env, sections ...report.Section) error {
	if env.OutputPath == "" {
		var page strings.Builder
		if err := report.Write(&page, sections...); err != nil {
			return err
		}
		return env.Print(strings.TrimSuffix(page.String(), "\n"))
	}
	return writeFile(env, func(out io.Writer) error { return report.Write(out, sections...) })
}

func (o *reportOptions) matches(env *cli.Env, results table.Table) (report.Section, error) {
	rankings, err := fcquery.ReadRankings(results)
	if err == nil {
		err = o.readTruth(env)
	}
	if err == nil {
		o.Images, err = openAlbum(env, o.images, o.idPrefix)
	}
	if err == nil {
		o.QueryImages, err = openAlbum(env, o.queryImages, "")
	}
	if err != nil {
		return report.Section{}, err
	}
	progress := env.Progress("thumbnails", 0)
	section, unseen, err := report.Matches(rankings, o.MatchOptions, progress.Set)
	progress.Close()
	switch {
	case len(o.images) == 0:
		env.Notef("for thumbnails, name the photos' folder with --images")
	case len(unseen) > 0:
		env.Warnf("no photo could be read for the ids %s", table.Abridge(unseen))
	}
	if o.Queries > 0 && o.Queries < len(rankings) {
		env.Notef("showing the first %d of %d queries; --queries 0 shows all", o.Queries, len(rankings))
	}
	return section, err
}

func (o *reportOptions) readTruth(env *cli.Env) error {
	if rule := o.Catalogue.Rule; o.truth == "" && rule != "" && !rule.FromIDs() {
		return cli.Usagef("--labels %s needs --truth, the table that has that column", rule)
	} else if o.truth == "" {
		return nil
	}
	truth, err := env.OpenSide(o.truth)
	if err != nil {
		return err
	}
	return o.Catalogue.Read(truth)
}

func openAlbum(env *cli.Env, paths []string, idPrefix string) (report.Album, error) {
	album, err := report.NewAlbum(paths, idPrefix)
	for _, photo := range album {
		if err := env.Claim(photo.Path); err != nil {
			return nil, err
		}
	}
	return album, err
}
