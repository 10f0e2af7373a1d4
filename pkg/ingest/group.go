package ingest

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"gossipdex/pkg/table"
)

// AsBags returns t if it holds bags. Otherwise it gathers the rows that share an id into one bag,
// in the order in which ids first appear. Another column becomes a list if it varies within a bag;
// node, label and keywords are the first row's. Rows stream through a scratch file, unless those of
// one id lie apart: then the table is held in memory.
func AsBags(t table.Table, layout *VectorLayout) (table.Table, *VectorLayout, error) {
	if layout.IsBags {
		return t, layout, nil
	}
	notBags := func(reason string) error {
		return t.Errorf("%w: it holds one vector a row, not bags, as %s (extract makes bags, and so do rows that share their --id-column)", table.ErrWrongKind, reason)
	}
	if t.Meta.IDColumn == "" {
		return table.Table{}, nil, notBags("it has no ids")
	}
	if isUnnamedIndex(t.Meta.IDColumn) && !layout.isIDChosen { // it repeats wherever a part counts from 0 again
		return table.Table{}, nil, notBags("its only ids are an unnamed index")
	}
	g := &grouping{table: t, layout: layout, numbers: map[string]int{}, varies: map[string]bool{}, first: map[string][]uint64{}}
	spooled, err := t.Spool(g.observe)
	if err != nil {
		return table.Table{}, nil, err
	}
	if len(g.sizes) == g.rows && g.rows != 1 {
		return table.Table{}, nil, notBags("no id repeats")
	}
	if g.scattered {
		spooled, err = g.sorted(spooled)
		if err != nil {
			return table.Table{}, nil, err
		}
	}
	t.Schema, err = g.fold(t.Schema, nil)
	if err != nil {
		return table.Table{}, nil, err
	}
	t.Meta.Kind = table.KindBags
	t.Meta.Space = layout.Space
	t.Batches = g.bags(spooled)
	return t, &VectorLayout{Columns: []string{table.Bag}, IsBags: true, Space: layout.Space, Narrowing: table.Narrowing{Origin: layout.Origin}, dim: layout.dim}, nil
}

// grouping is what the first pass learns of the bags, which are numbered as their ids appear.
type grouping struct {
	table   table.Table
	layout  *VectorLayout
	numbers map[string]int
	sizes   []int
	rows    int
	// scattered says that some bag's rows are not next to each other.
	scattered bool
	// first holds, for each other column, the hash of its first value in each bag.
	first  map[string][]uint64
	varies map[string]bool
}

func (g *grouping) observe(b table.Batch) error {
	ids, err := IDs(g.table, b)
	if err != nil {
		return err
	}
	if _, err := g.layout.Read(b); err != nil { // while errors can still name the line
		return err
	}
	bags := make([]int, len(ids))
	for row, id := range ids {
		bag, known := g.numbers[id]
		if !known {
			bag = len(g.sizes)
			g.sizes = append(g.sizes, 0)
			g.numbers[strings.Clone(id)] = bag
		}
		bags[row] = bag
		g.scattered = g.scattered || bag != len(g.sizes)-1
		g.sizes[bag]++
	}
	g.rows += len(ids)
	for _, c := range b.Without(g.layout.Columns...).Without(g.table.Meta.IDColumn, table.Node, table.Label, table.Keywords).Columns() {
		g.varies[c.Name()] = g.varies[c.Name()] || g.differs(c, bags)
	}
	return nil
}

// differs reports whether a value is not the first of its bag. Lists always count as differing.
func (g *grouping) differs(c table.Column, bags []int) bool {
	values, err := c.Strings()
	first := g.first[c.Name()]
	for row, value := range values {
		if hash := xxh3.HashString(value); bags[row] == len(first) {
			first = append(first, hash)
		} else if first[bags[row]] != hash {
			return true
		}
	}
	g.first[c.Name()] = first
	return err != nil
}

// sorted brings the rows of each bag together.
func (g *grouping) sorted(t table.Table) (table.Table, error) {
	const step = 1 << 14
	all, err := t.ReadAll()
	if err != nil {
		return table.Table{}, err
	}
	ids, err := IDs(g.table, all)
	next := offsetsOf(g.sizes)
	order := make([]int, len(ids))
	for row, id := range ids {
		bag := g.numbers[id]
		order[next[bag]] = row
		next[bag]++
	}
	t.Batches = func(yield func(table.Batch, error) bool) {
		for rows := range slices.Chunk(order, step) {
			if !yield(all.Take(rows), nil) {
				return
			}
		}
	}
	return t, err
}

func offsetsOf(sizes []int) []int {
	offsets := make([]int, len(sizes)+1)
	for i, size := range sizes {
		offsets[i+1] = offsets[i] + size
	}
	return offsets
}

// bags folds each run of whole bags.
func (g *grouping) bags(t table.Table) func(func(table.Batch, error) bool) {
	return func(yield func(table.Batch, error) bool) {
		var pending []table.Batch
		sizes, rows := g.sizes, 0
		for b, err := range t.Batches {
			if err != nil {
				yield(b, err)
				return
			}
			pending = append(pending, b)
			rows += b.Rows()
			whole := 0
			for ; whole < len(sizes) && sizes[whole] <= rows; whole++ {
				rows -= sizes[whole]
			}
			if whole == 0 {
				continue
			}
			all, err := table.Concat(pending)
			if err == nil {
				pending = []table.Batch{all.Slice(all.Rows()-rows, all.Rows())}
				all, err = g.fold(all.Slice(0, all.Rows()-rows), sizes[:whole])
			}
			sizes = sizes[whole:]
			if !yield(all, err) || err != nil {
				return
			}
		}
	}
}

// fold makes one row of each bag's rows.
func (g *grouping) fold(b table.Batch, sizes []int) (table.Batch, error) {
	v, err := g.layout.Read(b)
	if err != nil {
		return table.Batch{}, err
	}
	offsets := offsetsOf(sizes)
	columns := b.Without(g.layout.Columns...).Columns()
	for i, c := range columns {
		if g.varies[c.Name()] {
			columns[i] = table.NewLists(c.Name(), c, offsets)
		} else {
			columns[i] = c.Take(offsets[:len(sizes)])
		}
	}
	bags := table.NewLists(table.Bag, table.NewVectorsAbout("", v.Widened(), g.layout.Origin), offsets)
	return table.NewBatch(columns...).With(bags).From(table.Origin{File: g.table.Name}), nil
}
