package study

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gossipdex/internal/report/sweep"
)

// Layout says what a report shows.
type Layout struct {
	Title string `json:"title"`
	// Paper is the data on which the sections' published figures were measured.
	Paper *PaperData `json:"paper_data"`
	// Names replace the names of columns, and pairs such as by=label.
	Names    map[string]string `json:"names"`
	Sections []Plan            `json:"sections"`
}

// PaperData recognises a paper's data by what evaluate describe says of it. Without that, no data is the paper's.
type PaperData struct {
	Name     string    `json:"name"`
	Describe sweep.Row `json:"describe"`
}

// Plan is the layout of one section.
type Plan struct {
	Title string `json:"title"`
	Note  string `json:"note"`
	// Where selects the rows that fit any of its items. A value may list several between bars, and "" means not set.
	Where []sweep.Row `json:"where"`
	// X is a setting. Without it the section is a table.
	X string   `json:"x"`
	Y []string `json:"y"`
	// Panels are settings that get a chart for each value, and Lines a line. Any other that varies gets
	// lines too, unless it is a seed.
	Panels []string `json:"panels"`
	Lines  []string `json:"lines"`
	// Levels describes rows to which X means nothing, although they record it.
	Levels []sweep.Row `json:"levels"`
	// Log names the columns that get logarithmic axes.
	Log []string `json:"log"`
	// Table unfolds the numbers under the charts.
	Table bool `json:"table"`
	// Least replaces the rows by the least value of a setting that reaches some targets.
	Least *Least `json:"least"`
	// Published holds the paper's rows.
	Published []sweep.Row `json:"published"`
	// Codebooks makes it a section of points and words.
	Codebooks bool `json:"codebooks"`
	// Profiles makes it a section of the clusters' heat maps.
	Profiles bool `json:"profiles"`
}

// ParseLayout reads a layout from JSON.
func ParseLayout(text []byte) (Layout, error) {
	var l Layout
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&l); err != nil {
		return Layout{}, fmt.Errorf("not a layout: %w", err)
	}
	for i, p := range l.Sections {
		switch {
		case len(p.Y) == 0 && !p.Codebooks && !p.Profiles:
			return Layout{}, fmt.Errorf("section %d has no y", i+1)
		case len(p.Published) > 0 && l.Paper == nil:
			return Layout{}, fmt.Errorf("section %d has published figures, but no paper_data says what they were measured on", i+1)
		}
	}
	return l, nil
}

// selects takes rows of traces only for a plan by iteration, and no others for that.
func (p Plan) selects(row sweep.Row) bool {
	if (row[iteration] != "") != (p.X == iteration) {
		return false
	}
	return len(p.Where) == 0 || slices.ContainsFunc(p.Where, func(where sweep.Row) bool {
		for name, values := range where {
			if values != row[name] && !slices.Contains(strings.Split(values, "|"), row[name]) {
				return false
			}
		}
		return true
	})
}
