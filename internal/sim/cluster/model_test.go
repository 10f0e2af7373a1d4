package cluster

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"gossipdex/internal/replica"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// The model is one variable for each name. A history is right if each change and each complete
// answer can be given an instant between its start and its end, in a way that explains all answers.

// version is what a name holds. The zero value is none, and serial tells any two apart.
type version struct {
	serial int
	// colours has a bit for each keyword beside "all". A version with cells has a signature of one coordinate.
	colours, cells uint8
}

var colours = []string{"red", "green", "blue"}

func (v version) words() keywords.Set {
	return keywords.Union(colourWords(v.colours), keywords.Set{"all"})
}

func colourWords(set uint8) keywords.Set {
	var words []string
	for i, colour := range colours {
		if set>>i&1 == 1 {
			words = append(words, colour)
		}
	}
	return keywords.NewSet(words)
}

func (v version) signature() *freecore.Signature {
	if v.cells == 0 {
		return nil
	}
	s := &freecore.Signature{Space: "line", Vector: vec.Matrix{Dim: 1, Floats: []float32{float32(v.serial)}}}
	for cell := range uint32(8) {
		if v.cells>>cell&1 == 1 {
			s.Cells = append(s.Cells, cell)
		}
	}
	return s
}

func (v version) document(id string) replica.Document {
	d := replica.Document{Keywords: v.words(), Signature: v.signature(), Row: fmt.Append(nil, v.serial)}
	d.ID = id
	return d
}

// question asks for a keyword, or else for the signatures in some cells by their product with 1.
type question struct {
	word string
	// Of the colours in anyOf a match has one, and of those in noneOf none. With anyOf, word may be "any" for no required keyword.
	anyOf, noneOf   uint8
	cells           uint8
	top             int
	withRows, count bool
}

func (q question) query() replica.Query {
	query := replica.Query{WithRows: q.withRows}
	query.Top = q.top
	query.Count = q.count
	query.Any, query.Not = colourWords(q.anyOf), colourWords(q.noneOf)
	switch q.word {
	case "any":
	case "":
		query.Like = &freecore.Like{Signature: *version{serial: 1, cells: q.cells}.signature(), Metric: search.Dot}
	default:
		query.Keywords = keywords.Set{q.word}
	}
	return query
}

// score is 0 for a version that does not match.
func (q question) score(v version) float64 {
	required := uint8(0)
	if at := slices.Index(colours, q.word); at >= 0 {
		required = 1 << at
	}
	switch {
	case v.serial == 0, v.colours&required != required, v.colours&q.noneOf != 0, q.anyOf != 0 && v.colours&q.anyOf == 0:
		return 0
	case q.word == "" && v.cells != 0 && (q.anyOf != 0 || v.cells&q.cells != 0):
		return float64(v.serial)
	case q.word == "":
		return 0
	}
	named := bits.OnesCount8(v.colours & (required | q.anyOf))
	if q.word == "all" {
		named++
	}
	return float64(named) / float64(1+bits.OnesCount8(v.colours))
}

// sighting is what an answer says of one name: its match, or the most that it can score without one.
type sighting struct {
	question
	match  *replica.Match
	cutoff float64
}

func (s sighting) fits(v version) bool {
	if s.match == nil {
		return s.score(v) <= s.cutoff
	}
	return s.score(v) == s.match.Score && (!s.withRows || string(s.match.Row) == fmt.Sprint(v.serial))
}

// doubt is a change that was not acknowledged, and may or may not count.
type doubt version

// earlier is a write that a run may have made before its last. Unlike a doubt, it ends with the run.
type earlier version

// register's state is the versions that a name may hold, by serial.
var register = porcupine.Model{
	Init:  func() any { return []version{{}} },
	Equal: func(a, b any) bool { return slices.Equal(a.([]version), b.([]version)) },
	Step: func(state, input, _ any) (bool, any) {
		possible := slices.Clone(state.([]version))
		switch input := input.(type) {
		case sighting:
			possible = slices.DeleteFunc(possible, func(v version) bool { return !input.fits(v) })
		case doubt:
			possible = append(possible, version(input))
		case earlier:
			possible = append(possible, version(input))
		case version:
			possible = []version{input}
		}
		slices.SortFunc(possible, func(a, b version) int { return a.serial - b.serial })
		return len(possible) > 0, slices.Compact(possible)
	},
}

// ledger has all that was done to each name and seen of it.
type ledger struct {
	names      []replica.Name
	operations map[replica.Name][]porcupine.Operation
	faults     []error
}

// never is the end of a doubt, until resolve gives it another.
const never = math.MaxInt64

// resolve ends the doubts of a publisher's runs that had failed before another began, as that has had its turn.
func (l *ledger) resolve(publisher string, began, end time.Duration) {
	for name, operations := range l.operations {
		for i, o := range operations {
			if name.Publisher == publisher && o.Return == never && o.Output.(time.Duration) < began {
				operations[i].Return = int64(end)
			}
		}
	}
}

func (l *ledger) note(name replica.Name, input any, start, end time.Duration) {
	o := porcupine.Operation{Input: input, Output: end, Call: int64(start), Return: int64(end)}
	if _, isDoubt := input.(doubt); isDoubt {
		o.Return = never
	}
	l.operations[name] = append(l.operations[name], o)
}

func (l *ledger) saw(q question, matches []replica.Match, start, end time.Duration) {
	cutoff := 0.0
	if q.top > 0 && len(matches) == q.top {
		cutoff = matches[q.top-1].Score
	}
	found := 0
	for _, name := range l.names {
		seen := sighting{question: q, cutoff: cutoff}
		if at := slices.IndexFunc(matches, func(m replica.Match) bool { return m.Name == name }); at >= 0 {
			seen.match = &matches[at]
			found++
		}
		l.note(name, seen, start, end)
	}
	if found < len(matches) || !slices.IsSortedFunc(matches, func(a, b replica.Match) int { return cmp.Compare(b.Score, a.Score) }) {
		l.faults = append(l.faults, fmt.Errorf("%w: at %v, %v has a name twice or is out of order", errWrong, end, matches))
	}
}

func (l *ledger) check() error {
	for _, name := range l.names {
		if !porcupine.CheckOperations(register, l.operations[name]) {
			return fmt.Errorf("%w about %v:%s", errWrong, name, describe(l.operations[name]))
		}
	}
	return cmp.Or(l.faults...)
}

func describe(operations []porcupine.Operation) (text string) {
	for _, o := range operations {
		text += fmt.Sprintf("\n%v to %v: ", time.Duration(o.Call), time.Duration(o.Return))
		if seen, isRead := o.Input.(sighting); isRead {
			text += fmt.Sprintf("asked %+v, got %+v", seen.question, seen.match)
		} else {
			text += fmt.Sprintf("wrote %+v", o.Input)
		}
	}
	return text
}
