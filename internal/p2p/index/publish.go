package index

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/batch"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Publishing says by whom and how documents are published.
type Publishing struct {
	Publisher string
	// Metric, if not empty, is how signatures are to be compared.
	Metric search.Metric
	// Again publishes documents anew even if they have not changed.
	Again bool
	// Progress is told how many changes are on the disks of all their owners.
	Progress func(done int)
}

// Outcome says what Publish did.
type Outcome struct {
	fcindex.Outcome
	Unchanged int
}

// change is a new version of a name, or its deletion.
type change struct {
	version
	vector     vec.Matrix
	isDeletion bool
}

// weight is about the bytes that the change sends.
func (c change) weight() int {
	const perList = 64
	lists := len(c.keywords)
	if len(c.cells) > 0 {
		return len(c.row) + (lists+len(c.cells))*(perList+4*c.vector.Dim+wire.Size(c.keywords))
	}
	return len(c.row) + (1+lists)*perList
}

// Publish adds, replaces and deletes a publisher's documents. If it fails, some may be done; to call
// it again is then safe, and finishes the rest.
func (c *Client) Publish(ctx context.Context, changes fcindex.Changes, p Publishing) (outcome Outcome, err error) {
	all, err := plan(changes, p.Publisher)
	if err != nil {
		return outcome, err
	}
	if err := c.announceSpace(ctx, changes, p.Metric); err != nil {
		return outcome, err
	}
	// A server rewrites a page of its file for each record in a small batch, but once for many in a large one.
	const batchBytes = 32 << 20
	done := 0
	for _, some := range batch.ByWeight(all, batchBytes, change.weight) {
		if err := c.publishBatch(ctx, some, p.Again, &outcome); err != nil {
			return outcome, fmt.Errorf("stopped after %d of %d changes, and can be run again: %w", done, len(all), err)
		}
		done += len(some)
		p.Progress(done)
	}
	return outcome, nil
}

func plan(changes fcindex.Changes, publisher string) ([]change, error) {
	put := changes.Put
	rows, err := rowsOf(put)
	if err != nil {
		return nil, err
	}
	// Stamps rise with the rows, as fcindex's do, from a start that no other run will come near.
	stamp, order := freecore.Stamp(rand.Uint64()>>1), uint64(time.Now().UnixNano())
	all, isDeleted := make([]change, len(put.IDs)), map[string]bool{}
	for _, id := range changes.Delete {
		if !isDeleted[id] {
			isDeleted[id], all = true, append(all, change{version: version{reference: reference{Name: Name{publisher, id}}}, isDeletion: true})
		}
	}
	isInteger := len(put.IDs) > 0 && hasIntegers(put.Rows.Column(put.IDColumn), put.IDs)
	for row, id := range put.IDs {
		c, p := &all[row], put.Publication(row, 0, put.Signatures.Space)
		c.version = version{reference: reference{Name: Name{publisher, id}, isInteger: isInteger}, keywords: p.Keywords, row: rows[row]}
		if p.Signature != nil {
			c.space, c.cells, c.vector = p.Signature.Space, p.Signature.Cells, p.Signature.Vector
		}
		content := wire.Marshal(wire.Func(func(e *wire.Encoder) {
			c.Encode(e)
			e.Float32s(c.vector.Widened().Floats...)
		}))
		switch {
		case isDeleted[id]:
			return nil, fmt.Errorf("the document %q is to be both published and deleted", id)
		case len(content) > maxDocument:
			return nil, put.Rows.Errorf(row, "it takes %d bytes, past the limit of %d", len(content), maxDocument)
		case c.weight() > maxWeight:
			return nil, put.Rows.Errorf(row, "it would take %d bytes in the lists of its keywords and cells, past the limit of %d", c.weight(), maxWeight)
		}
		c.digest, c.stamp, c.order = xxh3.Hash(content), stamp+freecore.Stamp(row), order+uint64(row)
	}
	return all, nil
}

// maxWeight keeps the envelopes that follow from one publication within a frame.
const maxWeight = maxFrame / 2

var errIncomplete = errors.New("too many servers are out of reach to tell which documents were published before")

// publishBatch adds new versions before it removes old ones, so that a failure between loses nothing.
func (c *Client) publishBatch(ctx context.Context, batch []change, again bool, outcome *Outcome) error {
	names := make([]Name, len(batch))
	for i := range batch {
		names[i] = batch[i].Name
	}
	held, isComplete, err := c.versions(ctx, names)
	if err == nil && !isComplete {
		err = errIncomplete
	}
	if err != nil {
		return err
	}
	var opening, closing entries
	var additions, removals []overlay.Envelope
	for i, next := range batch {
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
			opening, closing = append(opening, next.at(pending)), append(closing, next.at(committed))
			additions = append(additions, freecore.Publish(c.scheme, next.publication(), freecore.Add)...)
		}
		for _, p := range old {
			opening, closing = append(opening, p.at(removing)), append(closing, p.at(removed))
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

func (c change) publication() freecore.Publication {
	p := c.version.publication()
	if p.Signature != nil {
		p.Signature.Vector = c.vector
	}
	return p
}

// deliver carries changes, and all that they cause, wave by wave.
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

// hasIntegers reports whether ids can be given back as numbers.
func hasIntegers(column table.Column, ids []string) bool {
	return column.IsNumber() && !slices.ContainsFunc(ids, func(id string) bool {
		_, err := strconv.ParseInt(id, 10, 64)
		return err != nil
	})
}
