package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gossipdex/internal/p2p"
)

// version changes with the messages or the rules of any task. The hello's own form never does.
const version = "4"

// terms is what peers must agree on, by name.
type terms map[string]string

func (t terms) withVersion() terms {
	all := terms{"version": version}
	maps.Copy(all, t)
	return all
}

// against says how another peer's terms differ, or gives "".
func (t terms) against(theirs terms) string {
	both := maps.Clone(t)
	maps.Copy(both, theirs)
	names := slices.Sorted(maps.Keys(both))
	for _, basic := range []string{"task", "version"} {
		if t[basic] != theirs[basic] {
			names = []string{basic} // the rest follows from it
		}
	}
	var differences []string
	for _, name := range names {
		if t[name] != theirs[name] {
			differences = append(differences, fmt.Sprintf("%s is %s here and %s there", name, cmp.Or(t[name], "unset"), cmp.Or(theirs[name], "unset")))
		}
	}
	return strings.Join(differences, "; ")
}

type hello struct {
	Terms      terms `json:"terms"`
	IsFinished bool  `json:"finished"`
	// Seat is the sender's, and Company all that it knows its job to have. That is empty until it starts.
	Seat    string   `json:"seat"`
	Company []string `json:"company"`
}

// seats are all that a hello names.
func (h hello) seats() []string { return union(h.Company, []string{h.Seat}) }

func handshake(stream *p2p.Stream, ours hello) (theirs hello, err error) {
	const maxHello = 16 << 10
	frame, err := json.Marshal(ours)
	if err != nil {
		return theirs, err
	}
	if err := stream.Write(frame); err != nil {
		return theirs, err
	}
	frame, err = stream.Read(maxHello, handshakeTimeout)
	if err != nil {
		return theirs, err
	}
	if err := json.Unmarshal(frame, &theirs); err != nil {
		return theirs, fmt.Errorf("%w: %w", errInvalid, err)
	}
	return theirs, nil
}
