// Package fcquery answers tables of queries, by keywords or by likeness to signatures, and lays the
// answers out as tables. docs/search.md describes those.
package fcquery

import (
	"context"

	"golang.org/x/sync/errgroup"

	"gossipdex/internal/batch"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Options say how to search, and which matches to keep.
type Options struct {
	Top         int      // 0 keeps all
	Offset      int      // of the best matches to skip
	Count       bool     // count all the matches of a search by keywords, even if that takes more messages
	Words       Words    // Any and Not join those of each row of queries; all of them restrict a search by likeness
	MinScore    *float64 // nil keeps all
	ExcludeSelf bool     // leave out the match that has the query's own id
	IDsOnly     bool     // Results.Table is all that will be asked for, so no document need be read
	IsListing   bool     // Results.Listing is all that will be asked for
	Crash       float64  // the share of each simulated network's nodes that are down
	Seed        uint64   // of those nodes, and of the node at which each query starts
	Exact       bool     // by keywords, find only documents that have no others

	// The rest is for a search by likeness.
	Metric search.Metric // if empty, the collection's own
	Once   bool          // in a scan, keep only matches whose ids follow the query's, so that a pair comes once
	Probes int           // as in freecore.Like
	Recall float64       // as in search.VectorIndex.Search
	Verify *int          // as in collection.Form.Verified
	Points bool          // tell where the inliers are
}

// Source is what queries are put to: Indexes, or a real network.
type Source interface {
	// Answer tells progress how many queries are answered.
	Answer(queries []freecore.Query, options Options, progress func(done int)) (Found, error)
	// MayHoldText is false if queries need not be split into words.
	MayHoldText() bool
	// Admit checks that the signatures of a table can be compared with the source's. It gives their
	// space there, and the metric to score them by.
	Admit(t table.Table, theirs fcindex.Space, asked search.Metric) (fcindex.Space, search.Metric, error)
}

// Found is a Source's answers.
type Found struct {
	Answers []Answer
	// Documents has all that matched: table.ID first, then its other columns.
	Documents table.Batch
	// Settings are the source's own, for the metadata of the results.
	Settings map[string]any
	// TextColumns are those of the source's documents whose words are keywords.
	TextColumns []string
	// Thumbnails, if not nil, makes the column of those for some rows of Documents. A list of them has its name in the plural.
	Thumbnails func(rows []int) table.Column

	indexes       []table.Meta
	signatures    int  // how many the source holds, or 0 if that is not known
	hasPublishers bool // the second column of Documents is Publisher
	verified      int  // how many of each query's best matches were checked by geometry
	hasPoints     bool
}

// Answer is what one query found.
type Answer struct {
	Rows     []int // of Documents, best first
	Scores   []float64
	Checks   []*search.Check // by geometry, if the source makes any
	Checked  int             // as in freecore.Answer
	Cost     overlay.Cost
	Complete bool
	// Total and IsCounted are as in freecore.Answer.
	Total     int
	IsCounted bool

	skipped int // matches before Rows
}

// SetPublished gives f the documents of a real network, where each has a publisher beside its id.
func (f *Found) SetPublished(ids table.Column, publishers []string, others []table.Column) {
	f.Documents = beside(table.NewBatch(ids, table.NewStrings(Publisher, publishers)), others, documentPrefix)
	f.hasPublishers = true
}

// checked is how many candidates each query checked.
func (f Found) checked() []int64 {
	return batch.Map(f.Answers, func(a Answer) int64 { return int64(a.Checked) })
}

// AskEach calls ask for each of so many queries, inFlight at a time, and starts none after an error.
func AskEach(queries, inFlight int, progress func(done int), ask func(query int) error) error {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(inFlight)
	for query := 0; query < queries && ctx.Err() == nil; query++ {
		group.Go(func() error { return ask(query) })
		progress(max(0, query+1-inFlight))
	}
	return group.Wait()
}
