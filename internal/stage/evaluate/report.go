package evaluate

import (
	"fmt"
	"io"
	"os"

	"gossipdex/internal/labels"
	"gossipdex/internal/report"
	"gossipdex/internal/stage/extract"
	"gossipdex/internal/stage/fcquery"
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

// ReadSearches reads search results for a page of matches. The truth, which may be nil, gives the
// keywords of ids, and their labels unless the rule needs only ids. It need have no labels unless
// the rule names them.
func ReadSearches(results []table.Table, truth *table.Table, rule labels.Rule) (report.Searches, error) {
	joined, err := table.Join(results)
	if err != nil {
		return report.Searches{}, err
	}
	rankings, err := fcquery.ReadRankings(joined)
	if err != nil {
		return report.Searches{}, err
	}
	groups := newGroundTruth("", rule)
	s := report.Searches{Label: groups.label, Tags: map[string][]string{}}
	for _, r := range rankings {
		s.Rankings = append(s.Rankings, report.Ranking{Query: r.Query, IDs: r.IDs, Scores: r.Scores, Complete: r.Complete})
	}
	if truth == nil {
		return s, nil
	}
	return s, eachBatch(*truth, func(t table.Table, b table.Batch, ids []string) error {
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
