package share

import (
	"math"

	"gossipdex/pkg/freecore"
	"gossipdex/pkg/search"
	"gossipdex/pkg/wire"
)

// Request is one query, and what to tell of its matches.
type Request struct {
	Signature search.Sparse
	Format    search.SparseFormat
	// Fingerprint is that of the model that made the signature, if that is known.
	Fingerprint string

	// Top, Verify and MinScore are as in search.Options.
	Top, Verify int
	MinScore    *float64
	// Words restrict the matches by their keywords. Their Conditions are not used.
	Words freecore.Criteria
	// Exclude has ids to leave out: at the machine of Publisher, or at all if that is empty.
	Exclude   []string
	Publisher string

	// Columns are told beside the id, where a machine has them. AllColumns asks for all but the signature.
	Columns    []string
	AllColumns bool
	// Points asks where the inliers are.
	Points bool
}

func (r Request) options() search.Options {
	return search.Options{Top: r.Top, Verify: r.Verify, MinScore: r.MinScore}
}

// Encode implements wire.Message.
func (r Request) Encode(e *wire.Encoder) {
	r.Format.Encode(e)
	r.Signature.Encode(e)
	e.String(r.Fingerprint)
	e.Uint(uint64(r.Top))
	e.Uint(uint64(r.Verify))
	if e.Bool(r.MinScore != nil) {
		e.Float64s(*r.MinScore)
	}
	r.Words.EncodeKeywords(e)
	e.Strings(r.Exclude)
	e.String(r.Publisher)
	e.Strings(r.Columns)
	e.Bool(r.AllColumns)
	e.Bool(r.Points)
}

func decodeRequest(d *wire.Decoder) (r Request) {
	r.Format = search.DecodeSparseFormat(d)
	r.Signature = r.Format.Decode(d)
	r.Fingerprint = string(d.Bytes())
	r.Top = d.Int(math.MaxInt32)
	r.Verify = d.Int(math.MaxInt32)
	if d.Bool() {
		r.MinScore = new(d.Float64(math.Inf(-1), math.Inf(1)))
	}
	r.Words = freecore.DecodeKeywords(d)
	r.Exclude = d.Strings(d.Len())
	r.Publisher = string(d.Bytes())
	r.Columns = d.Strings(d.Len())
	r.AllColumns = d.Bool()
	r.Points = d.Bool()
	return r
}

// shortlist is a machine's reply: all that leaves it.
type shortlist struct {
	searched int
	// matches are sent without their rows' numbers.
	matches []search.Match
	// rows is an Arrow file with a row for each match.
	rows []byte
}

func (s shortlist) Encode(e *wire.Encoder) {
	e.Uint(uint64(s.searched))
	e.Uint(uint64(len(s.matches)))
	for _, m := range s.matches {
		e.Float32s(m.Score)
		if !e.Bool(m.Check != nil) {
			continue
		}
		e.Float32s(m.Check.Score)
		e.Uint(uint64(m.Check.Inliers))
		e.Uint(uint64(len(m.Check.Points)))
		for _, p := range m.Check.Points {
			e.Float32s(p.From.X, p.From.Y, p.To.X, p.To.Y)
		}
	}
	e.Bytes(s.rows)
}

// decodeShortlist numbers the matches from firstRow.
func decodeShortlist(d *wire.Decoder, firstRow int) shortlist {
	s := shortlist{searched: d.Int(search.MaxRows), matches: wire.DecodeList(d, search.MaxRows, 5, decodeMatch), rows: d.Bytes()}
	for i := range s.matches {
		s.matches[i].Row = firstRow + i
	}
	return s
}

func decodeMatch(d *wire.Decoder) search.Match {
	number := func() float32 { return d.Float32(0, math.MaxFloat32) }
	place := func() search.Place { return search.Place{X: number(), Y: number()} }
	m := search.Match{Score: number()}
	if d.Bool() {
		m.Check = &search.Check{Score: number(), Inliers: d.Int(math.MaxInt32)}
		m.Check.Points = wire.DecodeList(d, m.Check.Inliers, 16, func(*wire.Decoder) search.Pair { return search.Pair{From: place(), To: place()} })
	}
	return m
}
