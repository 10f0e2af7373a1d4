package replica

import (
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/wire"
)

// A publisher of free text first notes its columns on one list, where it stays. While that list is
// empty, a search need not look for the words of a phrase.
var textList = freecore.ListID{Kind: notes, Key: 1}

// TextColumns gives the columns that each publisher of free text last named, and reports whether they were in reach.
func (c *Client) TextColumns() (columns map[string][]string, isComplete bool, err error) {
	err = c.atOneMoment(func() (err error) {
		columns, isComplete, err = c.readTextColumns()
		return err
	})
	return columns, isComplete, err
}

func (c *Client) readTextColumns() (columns map[string][]string, isComplete bool, err error) {
	columns = map[string][]string{}
	isComplete, err = c.scan([]key{listPrefix(c.view.State, textList)}, func(field []byte) error {
		d := wire.NewDecoder(field)
		publisher := string(d.Bytes())
		columns[publisher] = d.Strings(d.Len())
		return finishReply(d)
	})
	return columns, isComplete, err
}

// NoteTextColumns must have succeeded before a publisher sends a description that has keywords.TextMark.
func (c *Client) NoteTextColumns(publisher string, columns []string) error {
	return c.addNote(textList, publisher, wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.String(publisher)
		e.Strings(columns)
	})))
}

// simplified is criteria that give the same answer at the client's moment, at less cost if it has no free text.
func (c *Client) simplified(criteria freecore.Criteria) (freecore.Criteria, error) {
	if !criteria.ConcernsText() {
		return criteria, nil
	}
	if c.mayHoldText == nil {
		columns, isComplete, err := c.readTextColumns()
		if err != nil {
			return criteria, err
		}
		c.mayHoldText = new(len(columns) > 0 || !isComplete || c.view.LastLoss() > 0)
	}
	if *c.mayHoldText {
		return criteria, nil
	}
	return criteria.ForTags(), nil
}
