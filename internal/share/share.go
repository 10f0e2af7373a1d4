// Package share searches sparse signatures that stay on the machines that made them. A query goes to every
// machine, each ranks and checks its own, and the asker merges their shortlists. As a score depends on nothing but
// the query and one signature, the answer is that of one machine that holds them all.
//
// A Holding is a machine's side, and Ask the asker's. They have no socket or clock: peer carries their bytes between
// real machines, and a Simulation within one process.
package share

import (
	"bytes"
	"fmt"

	"gossipdex/internal/files"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Machines are those that share.
type Machines interface {
	// Ask has each of them Answer a request. Calls may overlap.
	Ask(request []byte) (Round, error)
}

// Round is what came of asking all the machines.
type Round struct {
	// Replies come in the same order for every request, which settles ties.
	Replies []Reply
	Cost    overlay.Cost
	// Complete says that no machine is missing.
	Complete bool
}

// Reply is what one machine's Holding answered.
type Reply struct {
	Publisher string
	Body      []byte
}

// Answer is a query's matches over all the machines that replied.
type Answer struct {
	// Matches are best first, and their rows count through the Parts.
	Matches []search.Match
	Parts   []Part
	// Searched counts the signatures that those machines hold.
	Searched int
	Cost     overlay.Cost
	Complete bool
}

// Part is the matches that one machine has.
type Part struct {
	Publisher string
	// Rows has the column of their ids first, and then those that were asked for.
	Rows table.Batch
}

// Ask puts one request to the machines.
func Ask(machines Machines, request Request) (Answer, error) {
	round, err := machines.Ask(wire.Marshal(request))
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Cost: round.Cost, Complete: round.Complete}
	shortlists := make([]shortlist, len(round.Replies))
	var all []search.Match
	for i, reply := range round.Replies {
		d := wire.NewDecoder(reply.Body)
		shortlists[i] = decodeShortlist(d, len(all))
		if err := d.Finish(); err != nil {
			return Answer{}, fmt.Errorf("%s sent a malformed answer: %w", reply.Publisher, err)
		}
		all = append(all, shortlists[i].matches...)
		answer.Searched += shortlists[i].searched
	}
	options := request.options()
	answer.Matches = options.Settle(all)
	return answer, answer.keepRows(round.Replies, shortlists)
}

// keepRows reads the rows of the matches, which count through all the shortlists, and numbers them anew.
func (a *Answer) keepRows(replies []Reply, shortlists []shortlist) error {
	rankOf := make(map[int]int, len(a.Matches))
	for rank, m := range a.Matches {
		rankOf[m.Row] = rank
	}
	kept := 0
	for i, s := range shortlists {
		var taken []int
		for place, m := range s.matches {
			if rank, isKept := rankOf[m.Row]; isKept {
				a.Matches[rank].Row = kept + len(taken)
				taken = append(taken, place)
			}
		}
		if len(taken) == 0 {
			continue
		}
		rows, err := s.readRows()
		if err != nil {
			return files.WithPath(replies[i].Publisher, err)
		}
		a.Parts = append(a.Parts, Part{replies[i].Publisher, rows.Take(taken)})
		kept += len(taken)
	}
	return nil
}

func (s shortlist) readRows() (table.Batch, error) {
	t, err := table.ReadArrow("its answer", bytes.NewReader(s.rows))
	if err != nil {
		return table.Batch{}, err
	}
	rows, err := t.ReadAll()
	if err == nil && rows.Rows() != len(s.matches) {
		err = t.Errorf("it has %d rows for %d matches", rows.Rows(), len(s.matches))
	}
	return rows, err
}
