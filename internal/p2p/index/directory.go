package index

import (
	"context"
	"math"
	"slices"

	"gossipdex/internal/p2p/store"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// directory is the kind of list whose records are versions. It is beyond those of freecore.
const directory freecore.Kind = math.MaxUint8

// Name tells a publication from all others.
type Name struct{ Publisher, ID string }

func (n Name) key() overlay.Key {
	return overlay.Hash(wire.Marshal(wire.Func(func(e *wire.Encoder) {
		e.String(n.Publisher)
		e.String(n.ID)
	})))
}

// reference is what FreeCore holds as a publication's ID, and returns with a match.
type reference struct {
	Name
	// isInteger says that the id came from a column of whole numbers.
	isInteger bool
	// order ranks equal scores. It is the time of the first version, plus its row.
	order uint64
}

func (r reference) Encode(e *wire.Encoder) {
	e.String(r.Publisher)
	e.String(r.ID)
	e.Bool(r.isInteger)
	e.Uint(r.order)
}

func decodeReference(d *wire.Decoder) reference {
	return reference{Name{string(d.Bytes()), string(d.Bytes())}, d.Bool(), d.Uint()}
}

// state is how far a version has come, and the priority of its entry. Each is noted before the work that
// follows it, so that the next run can clear up after an interrupted one.
type state uint64

const (
	pending   state = iota // it may be partly in the index
	committed              // all of it is
	removing               // it may be partly gone
	removed   state = store.Tombstone
)

// version is a publication as it was published once, with all that it takes to remove it from the index.
type version struct {
	reference
	stamp freecore.Stamp
	state state
	// digest covers all that was published.
	digest   uint64
	keywords keywords.Set
	// space and cells are those of its signature, if it has one.
	space string
	cells []uint32
	// row is its columns, as a JSON object.
	row []byte
}

func (p version) Encode(e *wire.Encoder) {
	p.reference.Encode(e)
	e.Uint(p.digest)
	p.keywords.Encode(e)
	e.String(p.space)
	freecore.EncodeCells(e, p.cells)
	e.Bytes(p.row)
}

func decodeVersion(entry store.Entry) (version, error) {
	d := wire.NewDecoder(entry.Payload)
	p := version{decodeReference(d), entry.Stamp, state(entry.Priority), d.Uint(), keywords.Decode(d), string(d.Bytes()), freecore.DecodeCells(d), d.Bytes()}
	return p, d.Finish()
}

// at is the entry that lists the version at a state. Only a committed one needs its row.
func (p version) at(s state) store.Entry {
	e := store.Entry{Key: p.key(), Kind: directory, Stamp: p.stamp, Priority: uint64(s)}
	if s != committed {
		p.row = nil
	}
	if s != removed {
		e.Payload = wire.Marshal(p)
	}
	return e
}

// publication lacks the signature's vector, which only adding needs.
func (p version) publication() freecore.Publication {
	out := freecore.Publication{Stamp: p.stamp, ID: string(wire.Marshal(p.reference)), Keywords: p.keywords}
	if len(p.cells) > 0 {
		out.Signature = &freecore.Signature{Space: p.space, Cells: p.cells}
	}
	return out
}

// versions gives those that each name has, and whether their servers had them all.
func (c *Client) versions(ctx context.Context, names []Name) (found [][]version, isComplete bool, err error) {
	items := make([]*item, len(names))
	for i, name := range names {
		key := name.key()
		items[i] = &item{key: key, class: overlay.Durable, body: wire.Marshal(key)}
	}
	if _, err := c.route(ctx, opRead, items); err != nil {
		return nil, false, err
	}
	found = make([][]version, len(names))
	for i, it := range items {
		d := wire.NewDecoder(it.answer)
		for _, entry := range decodeEntries(d, c.scheme) {
			if p, err := decodeVersion(entry); err == nil && p.Name == names[i] { // two names may share a key
				found[i] = append(found[i], p)
			}
		}
		if err := finishAnswer(d); err != nil {
			return nil, false, err
		}
	}
	return found, !slices.ContainsFunc(items, func(it *item) bool { return it.coverage != complete }), nil
}

func (c *Client) put(ctx context.Context, list entries) error {
	items := make([]*item, len(list))
	for i, e := range list {
		items[i] = &item{key: e.Key, class: overlay.Durable, body: wire.Marshal(e)}
	}
	_, err := c.route(ctx, opPut, items)
	return err
}
