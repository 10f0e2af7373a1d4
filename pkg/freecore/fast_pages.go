package freecore

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// pageSize is how many fragments of a list the owner of its key keeps, on the head page. The rest
// go to pages under other keys, of about that size, so that no peer bears a common keyword alone.
const pageSize = 256

// overflow is what the head of a list knows of its further pages. Generation g, from 1, is the
// pages 2^g to 2^(g+1)-1, among which a fragment's stamp chooses. So a growing list moves nothing,
// a search can ask all pages at once, and a removal asks one page of each generation.
type overflow struct {
	fragments   uint64 // an estimate, which only steers new fragments
	generations uint64
}

// maxGenerations is enough for eight billion fragments in a list.
const maxGenerations = 24

func (o overflow) Encode(e *wire.Encoder) {
	e.Uint(o.fragments)
	e.Uint(o.generations)
}

// Generations reads from the payload of an Overflows record how far its list's pages reach. Of two
// that were written at once, the one that reaches further must prevail, or pages would be lost to searches.
func Generations(payload []byte) uint64 { return decodeOverflow(wire.NewDecoder(payload)).generations }

func decodeOverflow(d *wire.Decoder) overflow {
	return overflow{fragments: d.Uint(), generations: uint64(d.Int(maxGenerations))}
}

func readOverflow(read func(ListID) (Records, error), head overlay.Key) (o overflow, err error) {
	id := ListID{Kind: Overflows, Key: head}
	records, err := read(id)
	for _, payload := range (List{id, records}).All() {
		d := wire.NewDecoder(payload)
		o = decodeOverflow(d)
		if d.Err() != nil {
			return overflow{}, ErrMalformed
		}
	}
	return o, err
}

func pageKey(head overlay.Key, page uint64) overlay.Key {
	var name [16]byte
	binary.BigEndian.PutUint64(name[:], uint64(head))
	binary.BigEndian.PutUint64(name[8:], page)
	return overlay.Hash(name[:])
}

// fragment asks the head of a list to add or remove a fragment.
type fragment struct {
	op      Op
	stamp   Stamp
	payload []byte // the filter, and its holder's address
	// isSignature says that the list is one of signatures, and the payload a signatureRecord.
	isSignature bool
}

func (m *fragment) Encode(e *wire.Encoder) {
	if m.isSignature {
		e.Uint(tagSignature)
	} else {
		e.Uint(tagFragment)
	}
	e.Uint(uint64(m.op))
	e.Uint(uint64(m.stamp))
	switch {
	case m.op != Add:
	case m.isSignature:
		e.Bytes(m.payload)
	default:
		e.Raw(m.payload)
	}
}

// toEach appends an envelope for the head of each distinct list.
func (m *fragment) toEach(heads []overlay.Key, out []overlay.Envelope) []overlay.Envelope {
	slices.Sort(heads)
	for _, head := range slices.Compact(heads) {
		out = append(out, overlay.Envelope{To: head, Message: m})
	}
	return out
}

func (m *fragment) listID(page overlay.Key) ListID {
	if m.isSignature {
		return ListID{Kind: Signatures, Key: page}
	}
	return ListID{Kind: Fragments, Key: page}
}

func (m *fragment) on(page overlay.Key) *Edit {
	return &Edit{ListID: m.listID(page), Op: m.op, Stamp: m.stamp, Payload: m.payload}
}

func (m *fragment) toGeneration(head overlay.Key, generation uint64) overlay.Envelope {
	page := 1<<generation | m.hash()>>(64-generation)
	return overlay.Envelope{To: pageKey(head, page), Message: &overflowWrite{*m, head, page}}
}

func (m *fragment) toAllGenerations(head overlay.Key, further overflow) (out []overlay.Envelope) {
	for generation := range further.generations {
		out = append(out, m.toGeneration(head, generation+1))
	}
	return out
}

func (m *fragment) apply(head overlay.Key, view overlay.View, store Store) ([]overlay.Envelope, error) {
	onHead, err := m.belongsOn(m.listID(head), store)
	if err != nil {
		return nil, err
	}
	// An addition that was sent twice may lie on two pages. A stale fragment only costs a check, but a
	// stale signature would match, so its removal goes to every generation all the same.
	if onHead && (m.op == Add || !m.isSignature) {
		return m.on(head).write(store, nil)
	}
	further, err := readOverflow(store.Read, head)
	if err != nil {
		return nil, err
	}
	if onHead {
		return m.on(head).write(store, m.toAllGenerations(head, further))
	}
	var out []overlay.Envelope
	updated := further
	if m.op == Add {
		generation := min(uint64(bits.Len64(further.fragments/pageSize+2)-1), maxGenerations)
		updated = overflow{further.fragments + m.weight(), max(further.generations, generation)}
		out = append(out, m.toGeneration(head, generation))
	} else {
		updated.fragments -= min(m.weight(), further.fragments)
		out = m.toAllGenerations(head, further)
	}
	if updated == further {
		return out, nil
	}
	if view != (overlay.NoView{}) {
		out = append(out, openPages(head, further, updated)...)
	}
	note := Edit{ListID: ListID{Kind: Overflows, Key: head}, Op: Reset, Payload: wire.Marshal(updated)}
	return note.write(store, out)
}

// weight has one fragment in 16 count for all 16, so that the head seldom has a new count to copy.
func (m *fragment) weight() uint64 {
	const sampled = 16
	if m.hash()%sampled == 0 {
		return sampled
	}
	return 0
}

// hash picks a page by its high bits, and the fragments that are counted by its low ones.
func (m *fragment) hash() uint64 {
	var stamp [8]byte
	binary.LittleEndian.PutUint64(stamp[:], uint64(m.stamp))
	return xxh3.Hash(stamp[:])
}

// belongsOn reports whether the head page has room for a new fragment, or holds one to be removed.
func (m *fragment) belongsOn(head ListID, store Store) (bool, error) {
	if m.op == Add {
		count, err := store.Count(head)
		return count < pageSize, err
	}
	records, err := store.Read(head)
	for stamp := range (List{head, records}).All() {
		if stamp == m.stamp {
			return true, nil
		}
	}
	return false, err
}

// overflowWrite passes a fragment on from the head of its list to a further page.
type overflowWrite struct {
	fragment fragment
	head     overlay.Key
	page     uint64
}

func (m *overflowWrite) Encode(e *wire.Encoder) {
	e.Uint(tagOverflowWrite)
	m.head.Encode(e)
	e.Uint(m.page)
	m.fragment.Encode(e)
}

func (m *overflowWrite) apply(key overlay.Key, _ overlay.View, store Store) ([]overlay.Envelope, error) {
	return m.fragment.on(key).write(store, nil)
}

// pageNotice has the owner of a new page tell the head its address. That spares each search a
// lookup, also while the page is empty.
type pageNotice struct {
	head overlay.Key
	page uint64
}

var _ Change = pageNotice{}

// openPages gives a notice for each page of the generations that an overflow has gained.
func openPages(head overlay.Key, before, after overflow) (out []overlay.Envelope) {
	for page := uint64(2) << before.generations; page < 2<<after.generations; page++ {
		out = append(out, overlay.Envelope{To: pageKey(head, page), Message: pageNotice{head, page}})
	}
	return out
}

func (m pageNotice) Encode(e *wire.Encoder) {
	e.Uint(tagPageNotice)
	m.head.Encode(e)
	e.Uint(m.page)
}

func (m pageNotice) apply(_ overlay.Key, view overlay.View, _ Store) ([]overlay.Envelope, error) {
	note := Edit{ListID: ListID{Kind: PageOwners, Key: m.head}, Stamp: Stamp(m.page), Payload: wire.Marshal(view.Address())}
	return []overlay.Envelope{note.Envelope()}, nil
}
