package main

import (
	"maps"
	"slices"
	"strings"

	"gossipdex/internal/cli"
	"gossipdex/internal/report"
	"gossipdex/internal/stage/evaluate"
	"gossipdex/pkg/table"
)

// matches shows search results, or groups of duplicates.
func (o *reportOptions) matches(env *cli.Env, tables []table.Table) ([]byte, error) {
	truth, err := o.openTruth(env)
	if err != nil {
		return nil, err
	}
	if err := o.openAlbums(env); err != nil {
		return nil, err
	}
	searches, unread, err := evaluate.ReadSearches(tables)
	if err != nil {
		return nil, err
	}
	if err := evaluate.AddTruth(&searches, truth, o.labels); err != nil {
		return nil, err
	}
	if len(o.images) > 0 && len(o.queryImages) == 0 && searches.SpanTwoFolders() {
		return nil, cli.Usagef("these duplicates are of two folders; name the first with --query-images, and the second with --images")
	}
	evaluate.LocateKept(searches.Groups, o.queryImages, o.images)
	o.FolderNames = map[report.Folder]string{
		report.FirstFolder: strings.Join(o.queryImages, ", "), report.SecondFolder: strings.Join(o.images, ", "),
	}
	progress := env.Progress("thumbnails", 0)
	page, gaps, err := report.Matches(searches, o.MatchOptions, progress.Set)
	progress.Close()

	for _, fault := range unread {
		env.Warnf("%v; the page does without such cells", fault)
	}
	if len(gaps.Missing) > 0 {
		env.Warnf("no photo could be read for the ids %s; matches are sought in --images, and queries first in --query-images", table.Abridge(gaps.Missing))
	}
	if len(gaps.Refused) > 0 {
		env.Warnf("the thumbnails that came with the ids %s are no small JPEGs, and are left out", table.Abridge(gaps.Refused))
	}
	o.advise(env, searches)
	return page, err
}

// advise names the flags that would show more.
func (o *reportOptions) advise(env *cli.Env, searches report.Searches) {
	publishers := searches.Publishers()
	for _, name := range o.publishers {
		if len(publishers) > 0 && !slices.Contains(publishers, name) {
			env.Notef("no match is of the publisher %q; they are of %s", name, table.Abridge(publishers))
		}
	}
	switch {
	case len(publishers) > 0 && len(o.publishers) == 0 && (len(o.images) > 0 || o.truth != ""):
		env.Notef("--images and --truth serve no match until --publisher says whose they are; the matches are of %s", table.Abridge(publishers))
	case len(publishers) > 0 && len(o.images) == 0:
		env.Notef("to show a publisher's photos from a folder here, give --images and --publisher; the matches are of %s", table.Abridge(publishers))
	case len(o.images) == 0:
		env.Notef("for thumbnails, name the photos' folder with --images")
	}
	count, what := len(searches.Rankings), "queries"
	if searches.AreGroups {
		count, what = len(searches.Groups), "groups"
	}
	if o.Queries > 0 && o.Queries < count {
		env.Notef("showing the first %d of %d %s; --queries 0 shows all", o.Queries, count, what)
	}
}

// openTruth gives nil if there is none.
func (o *reportOptions) openTruth(env *cli.Env) (*table.Table, error) {
	if o.truth != "" {
		truth, err := env.OpenDocuments(o.truth)
		return &truth, err
	}
	if o.labels != "" && !o.labels.FromIDs() {
		return nil, cli.Usagef("--labels %s needs --truth, the table that has that column", o.labels)
	}
	return nil, nil
}

func (o *reportOptions) openAlbums(env *cli.Env) (err error) {
	folders := map[string][]string{}
	switch len(o.publishers) {
	case 0:
		folders[""] = o.images
	case 1:
		folders[o.publishers[0]] = o.images
	case len(o.images):
		for i, name := range o.publishers {
			folders[name] = append(folders[name], o.images[i])
		}
	default:
		return cli.Usagef("give --publisher once, or once for each --images")
	}
	o.Images = map[string]report.Album{}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		o.Images[name], err = openAlbum(env, folders[name], o.idPrefix)
		if err != nil {
			return err
		}
	}
	o.QueryImages, err = openAlbum(env, o.queryImages, "")
	return err
}

// openAlbum gives nil for no paths.
func openAlbum(env *cli.Env, paths []string, idPrefix string) (report.Album, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	album, err := evaluate.NewAlbum(paths, idPrefix)
	for _, photo := range album {
		if err := env.Claim(photo.Path); err != nil {
			return nil, err
		}
	}
	return album, err
}
