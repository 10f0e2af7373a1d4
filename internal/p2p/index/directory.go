package index

import (
	"context"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/batch"
	"gossipdex/internal/p2p/store"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/vec"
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
	// IsInteger says that the id came from a column of whole numbers.
	IsInteger bool
	// order ranks equal scores. It is the time of the first version, plus its row.
	order uint64
}

func (r reference) Encode(e *wire.Encoder) {
	e.String(r.Publisher)
	e.String(r.ID)
	e.Bool(r.IsInteger)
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
	// vector is the signature's. Only adding needs it, so the directory does not keep it.
	vector vec.Matrix
	// row is whatever else its publisher says of it.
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
	p := version{
		stamp: entry.Stamp, state: state(entry.Priority),
		reference: decodeReference(d), digest: d.Uint(), keywords: keywords.Decode(d),
		space: string(d.Bytes()), cells: freecore.DecodeCells(d), row: d.Bytes(),
	}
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

func (p version) publication() freecore.Publication {
	out := freecore.Publication{Stamp: p.stamp, ID: string(wire.Marshal(p.reference)), Keywords: p.keywords}
	if len(p.cells) > 0 {
		out.Signature = &freecore.Signature{Space: p.space, Cells: p.cells, Vector: p.vector}
	}
	return out
}

// versions gives those that each name has, and whether their servers had them all.
func (c *Client) versions(ctx context.Context, names []Name) (found [][]version, isComplete bool, err error) {
	items := batch.Map(names, func(name Name) *item {
		key := name.key()
		return &item{key: key, class: overlay.Durable, body: wire.Marshal(key)}
	})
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
	itemOf := func(e store.Entry) *item { return &item{key: e.Key, class: overlay.Durable, body: wire.Marshal(e)} }
	_, err := c.route(ctx, opPut, batch.Map(list, itemOf))
	return err
}

// Rows gives the row that each match was published with: none, if it is being replaced just then.
func (c *Client) Rows(ctx context.Context, matches []Match) ([][]byte, error) {
	held, _, err := c.versions(ctx, batch.Map(matches, func(m Match) Name { return m.Name }))
	rows := make([][]byte, len(matches))
	for i, versions := range held {
		if at := slices.IndexFunc(versions, func(v version) bool { return v.stamp == matches[i].Stamp }); at >= 0 {
			rows[i] = versions[at].row
		}
	}
	return rows, err
}

// spacesName has a version for each space of signatures. Unlike any publication, it has no publisher.
var spacesName = Name{ID: "spaces"}

// AddSpace notes that signatures are published in a space, with a description of it.
func (c *Client) AddSpace(ctx context.Context, space string, description []byte) error {
	v := version{reference: reference{Name: spacesName}, stamp: freecore.Stamp(xxh3.HashString(space)), row: description}
	return c.put(ctx, entries{v.at(committed)})
}

// Spaces gives the descriptions that AddSpace has noted.
func (c *Client) Spaces(ctx context.Context) (descriptions [][]byte, err error) {
	held, _, err := c.versions(ctx, []Name{spacesName})
	return batch.Map(slices.Concat(held...), func(v version) []byte { return v.row }), err
}
