package freecore

import (
	"cmp"
	"errors"
	"slices"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Like asks for the publications whose signatures are nearest to one.
type Like struct {
	Signature
	// Probes bounds the search: a signature is scored if it shares a cell with the query whose two
	// ranks, from 1, multiply to no more than this. For as many scores, that finds more than taking
	// the whole of fewer cells. 0 takes the whole of every cell.
	Probes   int
	Metric   search.Metric
	MinScore *float64 // nil keeps all
}

// plan asks the lists of the query's cells at once. With keywords it asks the lists of a
// cover instead, which have every publication that can match, however far its cells are.
func (l *Like) plan(q Query, coordinator overlay.Key) QueryPlan {
	common := scoreRequest{coordinator: coordinator, vector: l.Vector, metric: l.Metric, minScore: l.MinScore, criteria: q.Criteria, probes: l.Probes, top: q.wanted()}
	var plan QueryPlan
	unread := map[overlay.Key]*scoreRequest{} // the heads that have not replied
	ask := func(head overlay.Key, cells []uint32, earlier keywords.Set) {
		if request := common; unread[head] == nil {
			request.cells = cells
			request.earlier = earlier
			unread[head] = &request
			plan.First = append(plan.First, overlay.Envelope{To: head, Message: &request})
		}
	}
	if covers := q.covers(); len(covers) > 0 {
		for i, keyword := range covers[0] {
			ask(l.wordList(keyword), nil, covers[0][:i])
		}
	} else {
		for i, cell := range Best(l.Cells, l.Probes) {
			ask(l.cellList(cell), l.Cells[:i+1], nil)
		}
	}
	plan.Next = func(reply wire.Message) []overlay.Envelope {
		arrived, isPage := reply.(*scoredPage)
		if !isPage || unread[arrived.page.key] == nil {
			return nil
		}
		defer delete(unread, arrived.page.key)
		return arrived.page.askFurther(unread[arrived.page.key])
	}
	return plan
}

// scoreRequest asks for the best signatures on a page.
type scoreRequest struct {
	coordinator overlay.Key
	vector      vec.Matrix
	metric      search.Metric
	top         int
	minScore    *float64
	criteria    Criteria // less its Conditions
	probes      int
	// cells is the query's, as far as that of this list, and empty for a keyword's. What an earlier
	// one reaches is left to its own list, so that each signature is scored once.
	cells []uint32
	// earlier is the keywords whose lists are left their signatures in the same way.
	earlier keywords.Set
}

func (m *scoreRequest) Encode(e *wire.Encoder) {
	e.Uint(tagScoreRequest)
	m.coordinator.Encode(e)
	encodeVector(e, m.vector)
	e.Uint(uint64(slices.Index(search.Metrics, m.metric)))
	e.Uint(uint64(m.top))
	if e.Bool(m.minScore != nil) {
		e.Float64s(*m.minScore)
	}
	m.criteria.EncodeKeywords(e)
	m.earlier.Encode(e)
	e.Uint(uint64(m.probes))
	encodeCells(e, m.cells)
}

// posting is a record of a posting list, still in the store's memory.
type posting struct {
	stamp           Stamp
	id, coordinates []byte
}

var errOtherDimension = errors.New("a posting list holds a signature of another dimension than the query's")

func (m *scoreRequest) Serve(at Receiver) ([]overlay.Envelope, error) {
	list, listErr := at.List(Signatures)
	reply, pageErr := readPage(at)
	wanted, wantedErr := m.wantedOn(list)
	if err := cmp.Or(listErr, pageErr, wantedErr); err != nil {
		return nil, err
	}
	return ReplyTo(m.coordinator, &scoredPage{reply, m.score(wanted)}), nil
}

// wantedOn gives the records to score, in the order in which ties rank.
func (m *scoreRequest) wantedOn(list List) (wanted []posting, err error) {
	for stamp, payload := range list.All() {
		d := wire.NewDecoder(payload)
		isOurs := m.firstToReach(d) == len(m.cells)
		dim := int(d.Uint())
		record := posting{stamp: stamp, coordinates: d.Bytes(), id: d.Bytes()}
		isOurs = isOurs && !hasOneOf(*d, m.earlier)
		isAdmitted := !m.criteria.HasKeywords() || m.criteria.readFit(d).isAdmitted
		switch size := len(record.coordinates); {
		case d.Err() != nil || size != dim && size != 4*dim:
			return nil, ErrMalformed
		case dim != m.vector.Dim:
			return nil, errOtherDimension
		case isAdmitted && isOurs:
			wanted = append(wanted, record)
		}
	}
	slices.SortFunc(wanted, func(a, b posting) int { return cmp.Compare(a.stamp, b.stamp) })
	return slices.CompactFunc(wanted, func(a, b posting) bool { return a.stamp == b.stamp }), nil
}

// firstToReach reads a signature's cells, and gives the rank of the first of the query's that reaches it, or 0.
func (m *scoreRequest) firstToReach(d *wire.Decoder) (first int) {
	count := int(d.Uint())
	for rank := 1; rank <= count && d.Err() == nil; rank++ {
		probe := 1 + slices.Index(m.cells, uint32(d.Uint()))
		if probe > 0 && (m.probes == 0 || probe*rank <= m.probes) && (first == 0 || probe < first) {
			first = probe
		}
	}
	return first
}

// score uses the full scan's own scanner, so that both give the same bits.
func (m *scoreRequest) score(wanted []posting) Scores {
	scanner := search.NewScanner(m.vector, search.Options{Metric: m.metric, Top: m.top, MinScore: m.minScore})
	const rowsAtOnce = 64 // whose floats stay in the cache
	rows := vec.Matrix{Dim: m.vector.Dim}
	for some := range slices.Chunk(wanted, rowsAtOnce) {
		rows = rows.Slice(0, 0)
		for _, record := range some {
			rows = appendCoordinates(rows, record.coordinates)
		}
		scanner.Add(rows)
	}
	scores := Scores{Checked: len(wanted)}
	for _, match := range scanner.Matches()[0] {
		record := wanted[match.Row]
		scores.Matches = append(scores.Matches, Match{Stamp: record.stamp, ID: string(record.id), Score: float64(match.Score)})
	}
	return scores
}

// scoredPage answers a scoreRequest.
type scoredPage struct {
	page   *page // without candidates
	scores Scores
}

func (m *scoredPage) Encode(e *wire.Encoder) {
	e.Uint(tagScoredPage)
	m.page.Encode(e)
	m.scores.Encode(e)
}
