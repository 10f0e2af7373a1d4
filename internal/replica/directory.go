package replica

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/batch"
	"gossipdex/internal/replica/roster"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// The directory leads from a name to its document as it was published, which is all that it takes
// to remove that from FreeCore's lists. A publisher has one list in each Durable shard.

// Name tells a document from all others.
type Name struct{ Publisher, ID string }

func (n Name) record(state *roster.State) key {
	publisher := xxh3.HashString(n.Publisher)
	id := xxh3.HashStringSeed(n.ID, publisher)
	return kindPrefix(state.ShardOf(overlay.Key(id), overlay.Durable), directory).with(publisher).with(id)
}

// Reference is what FreeCore holds as a publication's ID, and returns with a match.
type Reference struct {
	Name
	// IsInteger says that the id came from a column of whole numbers.
	IsInteger bool
}

// Encode implements wire.Message.
func (r Reference) Encode(e *wire.Encoder) {
	e.String(r.Publisher)
	e.String(r.ID)
	e.Bool(r.IsInteger)
}

func decodeReference(encoded []byte) (Reference, error) {
	d := wire.NewDecoder(encoded)
	return Reference{Name{string(d.Bytes()), string(d.Bytes())}, d.Bool()}, finishReply(d)
}

// Document is what is published under a name.
type Document struct {
	Reference
	Keywords  keywords.Set
	Signature *freecore.Signature // nil if it has none
	// Row is whatever else its publisher says of it.
	Row []byte
}

const (
	maxDocument = 16 << 20
	// maxWeight keeps all that follows from one document within a frame.
	maxWeight = MaxFrame / 2
)

// Check refuses a document that is too large.
func (d Document) Check() error {
	if size := wire.Size(listing{Document: d}); size > maxDocument {
		return fmt.Errorf("it takes %d bytes, past the limit of %d", size, maxDocument)
	}
	if weight := d.weight(); weight > maxWeight {
		return fmt.Errorf("it would take %d bytes in the lists of its keywords and cells, past the limit of %d", weight, maxWeight)
	}
	return nil
}

// weight is about the bytes of the document's entries.
func (d Document) weight() int {
	const perEntry = 64
	described := len(d.Publisher) + len(d.ID) + wire.Size(d.Keywords)
	weight := len(d.Row) + 2*described + (2+len(d.Keywords))*perEntry
	if d.Signature != nil {
		weight += (1 + len(d.Keywords) + len(d.Signature.Cells)) * (perEntry + described + 4*d.Signature.Vector.Dim)
	}
	return weight
}

// listing is a record of the directory. The zero value stands for none.
type listing struct {
	Document
	stamp freecore.Stamp
}

// A stamp is the batch that first published a document, and then its place in that batch.
const placeBits = 24

func firstStamp(index uint64) freecore.Stamp { return freecore.Stamp(index << placeBits) }

// firstTrusted is the least stamp whose document cannot have lost records with a shard that was given up.
func firstTrusted(state *roster.State) freecore.Stamp { return firstStamp(state.LastLoss()) }

func (l listing) publication() freecore.Publication {
	return freecore.Publication{Stamp: l.stamp, ID: string(wire.Marshal(l.Reference)), Keywords: l.Keywords, Signature: l.Signature}
}

func (l listing) Encode(e *wire.Encoder) {
	e.Bytes(wire.Marshal(l.Reference))
	e.Uint(uint64(l.stamp))
	e.Bytes(l.Row)
	l.Keywords.Encode(e)
	if e.Bool(l.Signature != nil) {
		l.Signature.Encode(e)
	}
}

func decodeListing(payload []byte) (l listing, err error) {
	d := wire.NewDecoder(payload)
	l.Reference, err = decodeReference(d.Bytes())
	l.stamp = freecore.Stamp(d.Uint())
	l.Row = d.Bytes()
	l.Keywords = keywords.Decode(d)
	if d.Bool() {
		l.Signature = freecore.DecodeSignature(d)
	}
	return l, cmp.Or(err, finishReply(d))
}

// lookUp gives the listing of each name whose shard is in reach.
func (c *Client) lookUp(names []Name) (map[Name]listing, error) {
	items := batch.Map(names, func(name Name) *item {
		record := name.record(c.view.State)
		return &item{shard: record.shard(), body: record}
	})
	if err := c.ask(opGet, 0, inOrder(items)); err != nil {
		return nil, err
	}
	found := make(map[Name]listing, len(names))
	for i, it := range items {
		if it.answer == nil {
			continue
		}
		var l listing
		if len(it.answer) > 0 {
			var err error
			if l, err = decodeListing(it.answer); err != nil {
				return nil, err
			}
			if l.Name != names[i] {
				return nil, fmt.Errorf("the ids %q and %q have the same hash; change one", l.ID, names[i].ID)
			}
		}
		found[names[i]] = l
	}
	return found, nil
}

// inOrder sorts a copy of some items whose bodies are keys, as a store is quickest so.
func inOrder(items []*item) []*item {
	return slices.SortedFunc(slices.Values(items), func(a, b *item) int { return bytes.Compare(a.body, b.body) })
}

// scan visits the first field of every record under some prefixes, and reports whether all were in reach.
func (c *Client) scan(prefixes []key, visit func(field []byte) error) (isComplete bool, err error) {
	isComplete = true
	for from := slices.Clone(prefixes); len(prefixes) > 0; {
		items := make([]*item, len(prefixes))
		for i, prefix := range prefixes {
			items[i] = &item{shard: prefix.shard(), body: wire.Marshal(wire.Func(func(e *wire.Encoder) {
				e.Raw(from[i])
				e.Raw(make([]byte, recordBytes-len(from[i])))
				e.Uint(uint64(len(prefix)))
			}))}
		}
		if err := c.ask(opScan, 0, items); err != nil {
			return false, err
		}
		asked := prefixes
		prefixes, from = nil, nil
		for i, it := range items {
			isComplete = isComplete && it.answer != nil && !c.isBestEffort()
			d := wire.NewDecoder(it.answer)
			if next := d.Bytes(); len(next) == recordBytes {
				prefixes = append(prefixes, asked[i])
				from = append(from, next)
			}
			for d.Len() > 0 {
				if err := visit(d.Bytes()); err != nil {
					return false, err
				}
			}
		}
	}
	return isComplete, nil
}

// names lists the documents of one publisher, or of all if that is empty.
func (c *Client) names(publisher string) (names []Name, isComplete bool, err error) {
	var prefixes []key
	for shard := range c.view.Shards() {
		if prefix := kindPrefix(shard, directory); c.view.Class(shard) != overlay.Durable {
			continue
		} else if publisher == "" {
			prefixes = append(prefixes, prefix)
		} else {
			prefixes = append(prefixes, prefix.with(xxh3.HashString(publisher)))
		}
	}
	err = c.atOneMoment(func() (err error) {
		names = nil
		isComplete, err = c.scan(prefixes, func(field []byte) error {
			reference, err := decodeReference(field)
			if publisher == "" || reference.Publisher == publisher {
				names = append(names, reference.Name)
			}
			return err
		})
		return err
	})
	return names, isComplete, err
}

// Publishers counts the documents of each, and reports whether all were in reach.
func (c *Client) Publishers() (counts map[string]int, isComplete bool, err error) {
	names, isComplete, err := c.names("")
	counts = map[string]int{}
	for _, name := range names {
		counts[name.Publisher]++
	}
	return counts, isComplete, err
}

// All spaces of signatures are described on one list.
var spacesList = freecore.ListID{Kind: notes}

// Spaces gives the descriptions that AddSpace has published, and reports whether they were in reach.
func (c *Client) Spaces() (descriptions [][]byte, isComplete bool, err error) {
	err = c.atOneMoment(func() (err error) {
		descriptions = nil
		isComplete, err = c.scan([]key{listPrefix(c.view.State, spacesList)}, func(field []byte) error {
			descriptions = append(descriptions, field)
			return nil
		})
		return err
	})
	return descriptions, isComplete, err
}

// AddSpace publishes a description of a space of signatures.
func (c *Client) AddSpace(space string, description []byte) error {
	return c.addNote(spacesList, space, description)
}

// addNote puts a description on a list, in place of any with that name.
func (c *Client) addNote(list freecore.ListID, name string, description []byte) error {
	payload := wire.Marshal(wire.Func(func(e *wire.Encoder) { e.Bytes(description) }))
	write := func() (isLast bool, err error) {
		record := listPrefix(c.view.State, list).with(xxh3.HashString(name))
		if c.IsImporter {
			held := &item{shard: record.shard(), body: record}
			if err := c.ask(opGet, 0, []*item{held}); err != nil || len(held.answer) > 0 {
				return true, err
			}
		}
		return true, c.put([]entry{addition(record, c.open.id, payload)})
	}
	return c.takeTurn(turn{start: func(bool) error { return nil }, write: write, committed: func() bool { return true }})
}
