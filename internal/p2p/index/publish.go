package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/batch"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Outcome says what Publish did.
type Outcome struct {
	Added, Replaced, Unchanged, Deleted int
	Unknown                             []string // ids to delete that the index does not have
}

// Change is a new version of a name, or its deletion.
type Change struct {
	version
	isDeletion bool
}

// Delete is the change that removes a publication.
func Delete(name Name) Change {
	return Change{version: version{reference: reference{Name: name}}, isDeletion: true}
}

// Put is the change that adds a publication, or replaces the publisher's one with the same id.
// Publish gives it its stamp. Match and Client.Rows give isInteger and row back as they came.
func Put(publisher string, p freecore.Publication, isInteger bool, row []byte) (Change, error) {
	c := Change{version: version{keywords: p.Keywords, row: row}}
	c.reference = reference{Name: Name{publisher, p.ID}, IsInteger: isInteger}
	if p.Signature != nil {
		c.space = p.Signature.Space
		c.cells = p.Signature.Cells
		c.vector = p.Signature.Vector
	}
	content := wire.Marshal(wire.Func(func(e *wire.Encoder) {
		c.Encode(e)
		e.Float32s(c.vector.Widened().Floats...)
	}))
	switch {
	case len(content) > maxDocument:
		return Change{}, fmt.Errorf("it takes %d bytes, past the limit of %d", len(content), maxDocument)
	case c.weight() > maxWeight:
		return Change{}, fmt.Errorf("it would take %d bytes in the lists of its keywords and cells, past the limit of %d", c.weight(), maxWeight)
	}
	c.digest = xxh3.Hash(content)
	return c, nil
}

// weight is about the bytes that the change sends.
func (c Change) weight() int {
	const perList = 64
	lists := len(c.keywords)
	if len(c.cells) > 0 {
		return len(c.row) + (lists+len(c.cells))*(perList+4*c.vector.Dim+wire.Size(c.keywords))
	}
	return len(c.row) + (1+lists)*perList
}

// Publish makes changes, and tells progress how many are on the disks of all their owners. Unless
// again is set, it skips the documents that have not changed. If it fails, some may be done; to call
// it once more is then safe, and finishes the rest.
func (c *Client) Publish(ctx context.Context, changes []Change, again bool, progress func(done int)) (outcome Outcome, err error) {
	// Stamps rise with the changes, from a start that no other run will come near.
	stamp := rand.Uint64() >> 1
	now := uint64(time.Now().UnixNano())
	for i := range changes {
		changes[i].stamp = freecore.Stamp(stamp + uint64(i))
		changes[i].order = now + uint64(i)
	}
	// A server rewrites a page of its file for each record in a small batch, but once for many in a large one.
	const batchBytes = 32 << 20
	for done, some := range batch.ByWeight(changes, batchBytes, Change.weight) {
		if err := c.publishBatch(ctx, some, again, &outcome); err != nil {
			return outcome, fmt.Errorf("stopped after %d of %d changes, and can be run again: %w", done, len(changes), err)
		}
		progress(done + len(some))
	}
	return outcome, nil
}

// maxWeight keeps the envelopes that follow from one publication within a frame.
const maxWeight = maxFrame / 2

var errIncomplete = errors.New("too many servers are out of reach to tell which documents were published before")

// publishBatch adds new versions before it removes old ones, so that a failure between loses nothing.
func (c *Client) publishBatch(ctx context.Context, changes []Change, again bool, outcome *Outcome) error {
	held, isComplete, err := c.versions(ctx, batch.Map(changes, func(c Change) Name { return c.Name }))
	if err != nil || !isComplete {
		return cmp.Or(err, errIncomplete)
	}
	var opening, closing entries
	var additions, removals []overlay.Envelope
	for i, next := range changes {
		old := held[i]
		same := slices.IndexFunc(old, func(p version) bool { return p.state == committed && p.digest == next.digest })
		switch {
		case next.isDeletion && len(old) == 0:
			outcome.Unknown = append(outcome.Unknown, next.ID)
		case next.isDeletion:
			outcome.Deleted++
		case same >= 0 && !again:
			outcome.Unchanged++
			old = slices.Delete(old, same, same+1)
		default:
			outcome.count(old)
			for _, p := range old {
				next.order = min(next.order, p.order)
			}
			opening = append(opening, next.at(pending))
			closing = append(closing, next.at(committed))
			additions = append(additions, freecore.Publish(c.scheme, next.publication(), freecore.Add)...)
		}
		for _, p := range old {
			opening = append(opening, p.at(removing))
			closing = append(closing, p.at(removed))
			removals = append(removals, freecore.Publish(c.scheme, p.publication(), freecore.Remove)...)
		}
	}
	if err := c.put(ctx, opening); err != nil {
		return err
	}
	if err := c.deliver(ctx, additions); err != nil {
		return err
	}
	if err := c.deliver(ctx, removals); err != nil {
		return err
	}
	return c.put(ctx, closing)
}

func (o *Outcome) count(old []version) {
	if slices.ContainsFunc(old, func(p version) bool { return p.state != pending }) {
		o.Replaced++
	} else {
		o.Added++
	}
}

// deliver carries changes, and all that they cause, round by round.
func (c *Client) deliver(ctx context.Context, envelopes []overlay.Envelope) error {
	for len(envelopes) > 0 {
		items := itemsOf(envelopes)
		if _, err := c.route(ctx, opApply, items); err != nil {
			return err
		}
		envelopes = nil
		for _, it := range items {
			d := wire.NewDecoder(it.answer)
			for range d.Count(maxFrame, 10) {
				envelopes = append(envelopes, c.scheme.DecodeEnvelope(d))
			}
			if err := finishAnswer(d); err != nil {
				return err
			}
		}
	}
	return nil
}
