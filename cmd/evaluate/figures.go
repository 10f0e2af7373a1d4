package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/internal/files"
	"gossipdex/internal/report"
	"gossipdex/internal/report/chart"
	"gossipdex/internal/report/study"
	"gossipdex/pkg/table"
)

// reportFigures is evaluate report for figures, traces and codebooks.
func reportFigures(env *cli.Env, layoutPath string, tables []table.Table) error {
	for _, flag := range []string{"images", "query-images", "id-prefix", "labels", "truth", "queries", "top"} {
		if env.IsSet(flag) {
			return cli.Usagef("--%s is for search results, not figures", flag)
		}
	}
	layout, err := readLayout(env, layoutPath)
	if err != nil {
		return err
	}
	var inputs study.Inputs
	for _, t := range tables {
		if err := inputs.Add(t); err != nil {
			return err
		}
	}
	s, err := study.New(&inputs, layout)
	if err != nil {
		return tables[0].Errorf("%w", err)
	}
	if strings.EqualFold(filepath.Ext(env.OutputPath), ".svg") {
		return writePicture(env, s.Charts())
	}
	section, err := report.Figures(s)
	if err != nil {
		return err
	}
	return writePage(env, section)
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
	if err != nil {
		return study.Layout{}, files.WithPath(path, err)
	}
	return layout, nil
}

func writePicture(env *cli.Env, charts []chart.Chart) error {
	if len(charts) == 0 {
		return fmt.Errorf("%s: these figures give tables, but nothing to draw", env.OutputPath)
	}
	svg, err := chart.SVG(charts...)
	if err != nil {
		return err
	}
	return writeFile(env, func(out io.Writer) error {
		_, err := out.Write(svg)
		return err
	})
}
