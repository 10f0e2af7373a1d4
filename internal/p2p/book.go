package p2p

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	firstDialPause, lastDialPause = 200 * time.Millisecond, 3 * time.Second
	// memory is how long an address that was only learnt is tried after its peer was last seen.
	memory = 24 * time.Hour
	// refusals is how many handshakes must fail in a row before the key is blamed.
	refusals = 3
)

// book keeps the addresses worth dialling, and when.
type book struct {
	sync.Mutex
	join    []string
	entries map[string]*contact
	// hasMet says that some member was seen, in this run or an earlier one.
	hasMet bool
}

type contact struct {
	id             ID
	seen, due      time.Time
	pause          time.Duration
	isBusy, wasMet bool
	err            error
	refused        int
}

func newBook(join, known []string) *book {
	b := &book{join: join, entries: map[string]*contact{}, hasMet: len(known) > 0}
	for _, address := range slices.Concat(join, known) {
		b.entries[address] = &contact{seen: time.Now(), wasMet: slices.Contains(known, address)}
	}
	return b
}

func (b *book) saw(address string, id ID) {
	b.Lock()
	defer b.Unlock()
	if b.entries[address] == nil {
		b.entries[address] = &contact{}
	}
	c := b.entries[address]
	b.hasMet, c.wasMet, c.id, c.seen, c.pause = true, true, id, time.Now(), 0
}

// due lists the addresses to dial now. Each must then be passed to tried.
func (b *book) due(isPresent func(ID) bool) (addresses []string) {
	b.Lock()
	defer b.Unlock()
	for address, c := range b.entries {
		switch {
		case c.isBusy || time.Now().Before(c.due) || c.id != "" && isPresent(c.id):
		case time.Since(c.seen) > memory && !slices.Contains(b.join, address):
			delete(b.entries, address)
		default:
			c.isBusy, addresses = true, append(addresses, address)
		}
	}
	return addresses
}

// tried notes how a dial went, and reports whether an address to join failed in a new way.
func (b *book) tried(address string, id ID, err error) (isNews bool) {
	b.Lock()
	defer b.Unlock()
	c := b.entries[address]
	isNews = err != nil && c.id == "" && fmt.Sprint(err) != fmt.Sprint(c.err) && slices.Contains(b.join, address)
	if c.refused++; !errors.Is(err, errStranger) {
		c.refused = 0
	}
	c.pause = min(max(firstDialPause, c.pause*3/2), lastDialPause)
	if c.isBusy, c.err, c.due = false, err, time.Now().Add(c.pause); err == nil {
		c.id = id
	}
	return isNews
}

func (b *book) isShunned() bool {
	b.Lock()
	defer b.Unlock()
	return !b.hasMet && len(b.join) > 0 && !slices.ContainsFunc(b.join, func(address string) bool { return b.entries[address].refused < refusals })
}

func (b *book) leadsBeyond(self ID) bool {
	b.Lock()
	defer b.Unlock()
	return slices.ContainsFunc(b.join, func(address string) bool { return b.entries[address].id != self })
}

// failure says why the first address to join has led nowhere.
func (b *book) failure() error {
	b.Lock()
	defer b.Unlock()
	switch c := b.entries[b.join[0]]; {
	case c.err != nil:
		return fmt.Errorf("%s: %w", b.join[0], c.err)
	case c.id == "":
		return fmt.Errorf("%s: it does not answer", b.join[0])
	default:
		return fmt.Errorf("%s: no peer there serves an index of this version and these filter settings", b.join[0])
	}
}

func (b *book) addresses() []string {
	b.Lock()
	defer b.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.entries)), func(address string) bool { return !b.entries[address].wasMet })
}
