package index

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Signatures of different models lie on different posting lists, and never meet. The directory lists the
// spaces that were published, so that a query of another is refused rather than left without matches.

// spacesName has no publisher, as no publication does.
var spacesName = Name{ID: "spaces"}

// knownSpace is the row of a version of spacesName.
type knownSpace struct {
	fcindex.Space
	Similarity string `json:"similarity"`
}

func (c *Client) spaces(ctx context.Context) (spaces []knownSpace, err error) {
	held, _, err := c.versions(ctx, []Name{spacesName})
	if err != nil {
		return nil, err
	}
	spaces = make([]knownSpace, len(held[0]))
	for i, p := range held[0] {
		if err := json.Unmarshal(p.row, &spaces[i]); err != nil {
			return nil, fmt.Errorf("a server sent a malformed answer: %w", err)
		}
	}
	return spaces, nil
}

func (c *Client) announceSpace(ctx context.Context, changes fcindex.Changes, asked search.Metric) error {
	ours := knownSpace{Space: changes.Put.Signatures.Space}
	if ours.Dim == 0 {
		return nil
	}
	metric, metricErr := changes.Source().Metric(asked)
	known, err := c.spaces(ctx)
	if err := cmp.Or(metricErr, err); err != nil {
		return err
	}
	ours.Similarity = string(metric)
	if at := slices.IndexFunc(known, func(s knownSpace) bool { return s.Space == ours.Space }); at >= 0 {
		if asked != "" && known[at] != ours {
			return changes.Source().Errorf("the network compares such signatures by %s, not %s", known[at].Similarity, metric)
		}
		return nil
	}
	if len(known) > 0 {
		c.host.Log.Warn("the network holds signatures of other models, with which these are never compared", "these", ours.String(), "others", known[0].String())
	}
	p := version{reference: reference{Name: spacesName}, stamp: freecore.Stamp(xxh3.HashString(ours.String()))}
	if p.row, err = json.Marshal(ours); err != nil {
		return err
	}
	return c.put(ctx, entries{p.at(committed)})
}

// Admit implements fcquery.Network.
func (s *Searcher) Admit(t table.Table, theirs fcindex.Space) (fcindex.Space, string, error) {
	known, err := s.client.spaces(s.ctx)
	if err != nil {
		return fcindex.Space{}, "", err
	}
	names := make([]string, len(known))
	for i, space := range known {
		if names[i] = space.String(); space.Space == theirs {
			return space.Space, space.Similarity, nil
		}
	}
	// A table that went through CSV has lost its fingerprints.
	differ := func(a, b string) bool { return a != b && a != "" && b != "" }
	known = slices.DeleteFunc(known, func(k knownSpace) bool {
		return theirs.Dim != 0 && theirs.Dim != k.Dim || differ(theirs.Model, k.Model) || differ(theirs.Cells.Fingerprint, k.Cells.Fingerprint)
	})
	switch {
	case len(names) == 0:
		return fcindex.Space{}, "", t.Errorf("the network holds no signatures to compare it with")
	case len(known) == 1:
		return known[0].Space, known[0].Similarity, nil
	default:
		return fcindex.Space{}, "", t.Errorf("its signatures (dimension/model/cells) are %s, but the network's are %s", theirs, table.Abridge(names))
	}
}
