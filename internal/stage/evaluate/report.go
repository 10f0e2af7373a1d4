package evaluate

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"gossipdex/internal/labels"
	"gossipdex/internal/report"
	"gossipdex/internal/stage/extract"
	"gossipdex/pkg/table"
)

// NewAlbum names the photos in folders and files as extract does.
func NewAlbum(paths []string, idPrefix string) (report.Album, error) {
	album := report.Album{}
	finder := extract.Finder{Paths: paths, IDPrefix: idPrefix}
	for photo, err := range finder.Images() {
		if err != nil {
			return nil, err
		}
		// An archive, like a file that was named itself, can be read only as it is listed.
		if _, err := os.Lstat(photo.Path); err != nil {
			return nil, fmt.Errorf("%s: thumbnails need a folder or files, not an archive", photo.Path)
		}
		photo.Open = func() (io.ReadCloser, error) { return os.Open(photo.Path) }
		album[photo.ID] = photo.Member
	}
	return album, nil
}

// ReadSearches reads tables of results, pairs or groups for a page of matches. It also gives the first
// fault of each column that it has passed over in some rows.
func ReadSearches(tables []table.Table) (s report.Searches, unread []error, err error) {
	reader := matchReader{unread: map[string]error{}}
	for _, t := range tables {
		var rankings []report.Ranking
		switch {
		case !holdsGroups(t):
			rankings, err = reader.rankings(t)
		case len(tables) == 1:
			s.AreGroups = true
			s.Groups, err = reader.groups(t)
		default:
			err = t.Errorf("groups of duplicates need a page of their own; give this table alone")
		}
		if err != nil {
			return report.Searches{}, nil, err
		}
		s.Rankings = append(s.Rankings, rankings...)
	}
	for _, column := range slices.Sorted(maps.Keys(reader.unread)) {
		unread = append(unread, reader.unread[column])
	}
	return s, unread, nil
}

// AddTruth gives searches their labels and tags. The truth, which may be nil, has the keywords of ids,
// and their labels unless the rule needs only ids. It need have no labels unless the rule names them.
func AddTruth(s *report.Searches, truth *table.Table, rule labels.Rule) error {
	groups := newGroundTruth("", rule)
	s.Label = groups.label
	s.LabelsFromIDs = rule.FromIDs()
	s.Tags = map[string][]string{}
	if truth == nil {
		return nil
	}
	return eachBatch(*truth, func(t table.Table, b table.Batch, ids []string) error {
		if rule != "" || b.Has(table.Label) {
			if err := groups.addBatch(t, b, ids); err != nil {
				return err
			}
		}
		if !b.Has(table.Keywords) {
			return nil
		}
		tags, err := b.Column(table.Keywords).StringLists()
		for row := range tags {
			s.Tags[ids[row]] = tags[row]
		}
		return err
	})
}
