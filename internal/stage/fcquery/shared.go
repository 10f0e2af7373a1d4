package fcquery

import (
	"cmp"
	"fmt"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/collection"
	"gossipdex/internal/parallel"
	"gossipdex/internal/share"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Sharing is machines that each search their own sparse signatures.
type Sharing struct {
	share.Machines
	// InFlight is how many queries are asked at a time.
	InFlight int
	// IsReal gives each match its publisher. Publisher, if not empty, is the only one whose ids ExcludeSelf means.
	IsReal    bool
	Publisher string

	// indexes are what a simulation searches.
	indexes []*collection.Collection
}

// Simulate searches inverted files: each node's rows by themselves, if they have nodes.
func Simulate(indexes []*collection.Collection, options Options) (Sharing, error) {
	indexOf := map[string]int{}
	for i, index := range indexes {
		if err := cmp.Or(indexes[0].Form().Accept(index.Form()), index.RequireTags(options.Words.Criteria())); err != nil {
			return Sharing{}, err
		}
		if options.Crash > 0 && !index.Rows.Has(table.Node) {
			return Sharing{}, index.Table.Errorf("it has no nodes for --crash to take down (fcindex --nodes deals its rows to some)")
		}
		for row := 0; row < len(index.IDs) && len(indexes) > 1; row++ {
			if earlier, isTaken := indexOf[index.IDs[row]]; isTaken && earlier != i {
				return Sharing{}, index.Table.Errorf("the id %q is in an earlier index too", index.IDs[row])
			}
			indexOf[index.IDs[row]] = i
		}
	}
	simulation, err := share.Simulate(indexes)
	if err != nil {
		return Sharing{}, err
	}
	simulation.Crash(options.Crash, options.Seed)
	return Sharing{Machines: simulation, InFlight: parallel.Workers(), indexes: indexes}, nil
}

// Like answers each row of a table of sparse signatures. It tells progress how many are answered.
func (s Sharing) Like(t table.Table, options Options, progress func(done int)) (Results, error) {
	if err := collection.RequireSparse(t); err != nil {
		return Results{}, err
	}
	t, err := ingest.WithIDs(t)
	if err != nil {
		return Results{}, err
	}
	var answers []share.Answer
	var asked []table.Batch
	var request share.Request
	for part := range collection.Parts(t) {
		queries, err := collection.Open(part, nil)
		if err == nil {
			request, err = s.request(queries, options)
		}
		if err != nil {
			return Results{}, err
		}
		some, err := s.askAll(request, queries, options.ExcludeSelf, func(done int) { progress(len(answers) + done) })
		if err != nil {
			return Results{}, err
		}
		answers = append(answers, some...)
		asked = append(asked, queries.Rows)
	}
	found, foundErr := s.collect(answers, request)
	rows, rowsErr := table.Concat(asked)
	if err := cmp.Or(foundErr, rowsErr); err != nil {
		return Results{}, err
	}
	meta := found.describe(options, map[string]any{"metric": search.ASMK}, t.Meta)
	return found.results(options, meta, found.scoredQueries(rows, t.Meta.IDColumn), options.Words), nil
}

// request is all that the requests for some queries have in common.
func (s Sharing) request(queries *collection.Collection, o Options) (share.Request, error) {
	form := queries.Form()
	_, metricErr := queries.Metric(o.Metric)
	verified, err := form.Verified(o.Verify)
	if len(s.indexes) > 0 {
		err = cmp.Or(s.indexes[0].Form().Accept(form), err)
	}
	r := share.Request{
		Format: form.Format, Fingerprint: form.Space.Fingerprint, Top: o.depth(), Verify: verified, MinScore: o.MinScore,
		Words: o.Words.Criteria(), Publisher: s.Publisher, AllColumns: !o.IDsOnly && !o.IsListing, Points: o.Points,
	}
	if o.IsListing {
		r.Columns = listedColumns
	}
	return r, cmp.Or(metricErr, err)
}

func (s Sharing) askAll(common share.Request, queries *collection.Collection, excludeSelf bool, progress func(done int)) ([]share.Answer, error) {
	answers := make([]share.Answer, len(queries.IDs))
	err := AskEach(len(answers), s.InFlight, progress, func(row int) (err error) {
		r := common
		r.Signature = queries.InMemory.Signatures[row]
		if excludeSelf {
			r.Exclude = queries.IDs[row : row+1]
		}
		answers[row], err = share.Ask(s.Machines, r)
		return err
	})
	return answers, err
}

// collect makes one table of the rows that the machines sent.
func (s Sharing) collect(answers []share.Answer, r share.Request) (Found, error) {
	found := Found{Settings: map[string]any{}, verified: r.Verify, hasPoints: r.Points}
	for _, index := range s.indexes {
		found.indexes = append(found.indexes, index.Table.Meta)
		found.TextColumns = batch.SortedSet(found.TextColumns, index.Table.Meta.TextColumns)
	}
	var parts []table.Table
	var publishers []string
	for _, answer := range answers {
		a := answerOf(answer.Matches)
		a.Checked = answer.Searched
		a.Cost = answer.Cost
		a.Complete = answer.Complete
		for i := range a.Rows {
			a.Rows[i] += len(publishers)
		}
		found.Answers = append(found.Answers, a)
		for _, part := range answer.Parts {
			t := table.Of(table.Meta{}, withIDsFirst(part.Rows, part.Rows.Names()[0], table.ID, documentPrefix))
			t.Name = part.Publisher
			parts = append(parts, t)
			publishers = append(publishers, slices.Repeat([]string{part.Publisher}, part.Rows.Rows())...)
		}
	}
	if len(parts) == 0 {
		parts = append(parts, table.Of(table.Meta{}, s.noDocuments()))
	}
	joined, err := table.Join(parts)
	if err == nil {
		found.Documents, err = joined.ReadAll()
	}
	if err != nil {
		return Found{}, fmt.Errorf("the columns of the matches do not fit together: %w", err)
	}
	if columns := found.Documents.Columns(); s.IsReal {
		found.SetPublished(columns[0], publishers, columns[1:])
	}
	return found, nil
}

// noDocuments gives results without a match their columns, as far as those are known.
func (s Sharing) noDocuments() table.Batch {
	if len(s.indexes) == 0 {
		return table.NewBatch(table.NewStrings(table.ID, nil))
	}
	return withIDsFirst(s.indexes[0].Rows.Take(nil), s.indexes[0].Table.Meta.IDColumn, table.ID, documentPrefix)
}
