// Package sample makes a small table of a large one.
package sample

import (
	"slices"

	"gossipdex/internal/random"
	"gossipdex/pkg/table"
)

// Rows draws at most size rows of a table, evenly, and keeps them in order.
func Rows(t table.Table, size int, seed uint64) (table.Table, error) {
	reservoir := random.NewReservoir(size, seed)
	pool := rowPool{batches: []table.Batch{t.Schema}}
	for b, err := range t.Batches {
		if err != nil {
			return table.Table{}, err
		}
		var taken []int
		for row, slot := range reservoir.Offer(b.Rows()) {
			taken = append(taken, row)
			pool.hold(slot)
		}
		pool.batches = append(pool.batches, b.Take(taken))
		if pool.rows > 2*size {
			if err := pool.compact(); err != nil {
				return table.Table{}, t.Errorf("%w", err)
			}
		}
	}
	if err := pool.compact(); err != nil {
		return table.Table{}, t.Errorf("%w", err)
	}
	return table.Of(t.Meta, pool.batches...), nil
}

// rowPool has the rows that a reservoir holds, among some that it has let go.
type rowPool struct {
	batches []table.Batch
	rows    int
	// held has the place among the rows of the one in each slot.
	held []int
}

// hold puts the next row in a slot.
func (p *rowPool) hold(slot int) {
	if slot == len(p.held) {
		p.held = append(p.held, 0)
	}
	p.held[slot] = p.rows
	p.rows++
}

// compact drops the rows that were let go.
func (p *rowPool) compact() error {
	all, err := table.Concat(p.batches)
	if err != nil {
		return err
	}
	kept := slices.Sorted(slices.Values(p.held))
	for slot, place := range p.held {
		p.held[slot], _ = slices.BinarySearch(kept, place)
	}
	p.batches, p.rows = []table.Batch{all.Take(kept)}, len(kept)
	return nil
}
