package cluster

import (
	"fmt"
	"testing"
	"time"

	"gossipdex/internal/replica"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
)

// The client has learnt that there is no free text, which holds for one moment only.
func TestAPhraseFindsTextThatCameAfterAClientsFirstSearch(t *testing.T) {
	s := newScene(t, small, 1, 3, 0)
	put := func(publisher string, descriptions ...keywords.Set) {
		changes := replica.Changes{Publisher: publisher, Mirror: true}
		for i, description := range descriptions {
			changes.Put = append(changes.Put, replica.Document{Keywords: description})
			changes.Put[i].ID = fmt.Sprint(i)
		}
		s.must(s.await(s.start(s.Machines[0], func(j *job, c *replica.Client) {
			if descriptions[0].Has(keywords.TextMark) {
				j.err = c.NoteTextColumns(publisher, []string{"title"})
			}
			if j.err == nil {
				_, j.err = c.Publish(changes, func(int) {})
			}
		})).err)
	}
	put("tags", keywords.Set{"peer to peer"}, keywords.Set{"peer", "to"})
	var query replica.Query
	query.Criteria = freecore.Criteria{Keywords: keywords.Set{"peer to peer"}}.ForText()
	var totals []int
	asker := s.start(s.Machines[1], func(j *job, c *replica.Client) {
		for i := 0; i < 2 && j.err == nil; i++ {
			if j.err = c.Look(); j.err == nil {
				j.answer, j.err = c.Search(query)
			}
			totals = append(totals, j.answer.Total)
			_ = c.Link.Sleep(10 * time.Second) // nobody kills it
		}
	})
	s.Run(time.Second)
	put("titles", keywords.Set{}.WithText("Peer-to-peer search"), keywords.Set{}.WithText("Peer review"))
	if s.must(s.await(asker).err); fmt.Sprint(totals) != "[1 2]" {
		t.Errorf("the totals were %v", totals)
	}
}
