package fcindex

import (
	"encoding/json"
	"iter"
	"slices"
	"sort"
	"sync"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/internal/sim/chord"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/table"
)

// Index is an index table that is read block by block, as searches need it. It is the
// freecore.Reader of its network, and goroutines may share it.
type Index struct {
	Network   *chord.Network
	File      table.Seekable
	details   // its Settings have none left open, and its Space is zero if it never had signatures
	directory block
	lists     []func() (*storedLists, error) // each reads a block once
}

// Accept refuses a table that is not an index.
func Accept(t table.Table) error {
	if t.Meta.Kind == table.KindVectorIndex {
		return t.WrongKind("a FreeCore index", "")
	}
	if t.Meta.Kind != table.KindIndex {
		return t.WrongKind("an index", "fcindex did not write it as Arrow")
	}
	return nil
}

// Open reads the settings and the directory of a table that Accept has passed.
func Open(file table.Seekable) (*Index, error) {
	x := &Index{File: file}
	err := json.Unmarshal(file.Meta.Details, &x.details)
	if err == nil && x.Version != layoutVersion && x.Version != textVersion {
		return nil, file.Errorf("its index version is %d, and this build reads %d and %d: run fcindex again", x.Version, layoutVersion, textVersion)
	}
	if err == nil {
		x.Network, err = x.network()
	}
	if err != nil {
		return nil, file.Errorf("damaged index: its settings: %w", err)
	}
	x.directory, err = x.block(0)
	if err != nil {
		return nil, err
	}
	if blocks := 1 + len(x.directory.lists) + len(x.directory.stamps); blocks != file.Rows {
		return nil, file.Errorf("damaged index: it has %d rows, of %d", file.Rows, blocks)
	}
	for i := range x.directory.lists {
		x.lists = append(x.lists, sync.OnceValues(func() (*storedLists, error) { return x.readLists(i) }))
	}
	return x, nil
}

// TextColumns are those whose words are keywords.
func (x *Index) TextColumns() []string { return x.File.Meta.TextColumns }

// HasTextIDs reports whether IDColumn has the type that table.NewStrings gives.
func (x *Index) HasTextIDs() bool {
	return x.directory.documents.Column(x.IDColumn).Type() == table.NewStrings("", nil).Type()
}

func (x *Index) block(row int) (block, error) {
	if row >= x.File.Rows {
		return block{}, x.File.Errorf("damaged index: it has no rows")
	}
	batch, err := x.File.Row(row)
	if err != nil {
		return block{}, err
	}
	return readBlock(batch)
}

func (x *Index) misplaced(row int) error {
	return x.File.Errorf("row %d: damaged index: it is not what the directory says", row+1)
}

func (x *Index) readLists(i int) (*storedLists, error) {
	row, err := x.File.Row(1 + i)
	if err != nil {
		return nil, err
	}
	lists, err := readLists(row)
	if err == nil && (lists.len() == 0 || lists.listID(0) != x.directory.lists[i].ListID) {
		err = x.misplaced(1 + i)
	}
	return lists, err
}

// blockOf is the block of lists in which a list id would be, or -1 if it precedes them all.
func (x *Index) blockOf(listID freecore.ListID) int {
	return sort.Search(len(x.lists), func(i int) bool { return x.directory.lists[i].Compare(listID) > 0 }) - 1
}

// Read implements freecore.Reader.
func (x *Index) Read(listID freecore.ListID) (records freecore.Records, err error) {
	err = x.Scan(listID.Kind, overlay.Arc{First: listID.Key, Last: listID.Key}, func(list freecore.List) error {
		if list.ListID == listID {
			records = list.Records
		}
		return nil
	})
	return records, err
}

// Scan implements freecore.Reader.
func (x *Index) Scan(kind freecore.Kind, arc overlay.Arc, visit func(freecore.List) error) error {
	for _, run := range arc.Unwrapped() {
		first := x.blockOf(freecore.ListID{Kind: kind, Key: run.First})
		last := x.blockOf(freecore.ListID{Kind: kind, Key: run.Last, Rank: ^uint32(0)})
		for _, read := range x.lists[max(first, 0) : last+1] {
			lists, err := read()
			if err == nil {
				err = lists.visit(kind, run, visit)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// eachList reads all the lists, on all cores, and keeps none.
func (x *Index) eachList(visit func(freecore.List)) error {
	read := func(i int) (freecore.Snapshot, error) {
		lists, err := x.readLists(i)
		if err != nil {
			return nil, err
		}
		return lists.all()
	}
	for lists, err := range readAhead(batch.Range(len(x.lists)), read) {
		if err != nil {
			return err
		}
		for _, list := range lists {
			visit(list)
		}
	}
	return nil
}

// readAhead yields what read makes of each item, in order, and works on all cores.
func readAhead[In, Out any](items []In, read func(In) (Out, error)) iter.Seq2[Out, error] {
	return parallel.Map(parallel.Items(items), 8*parallel.Workers(), read)
}

// Loads is the bytes that each node stores, replicas included.
func (x *Index) Loads() ([]int64, error) {
	loads := make([]int64, x.Nodes)
	return loads, x.eachList(func(list freecore.List) {
		first, count := x.Network.Holders(list.ListID)
		for i := range count {
			loads[(first+i)%len(loads)] += int64(list.Size())
		}
	})
}

func (x *Index) readDocuments(i int) (block, error) {
	row := 1 + len(x.lists) + i
	b, err := x.block(row)
	if err == nil && (len(b.stamps) == 0 || len(b.stamps) != b.documents.Rows() || b.stamps[0] != x.directory.stamps[i]) {
		err = x.misplaced(row)
	}
	return b, err
}

// Documents reads the documents with these stamps, which rise, with all their columns.
func (x *Index) Documents(stamps []freecore.Stamp) (table.Batch, error) {
	blockOf := func(stamp freecore.Stamp) int {
		return sort.Search(len(x.directory.stamps), func(i int) bool { return x.directory.stamps[i] > uint64(stamp) }) - 1
	}
	var runs [][]freecore.Stamp // each in one block
	for len(stamps) > 0 {
		end := sort.Search(len(stamps), func(i int) bool { return blockOf(stamps[i]) > blockOf(stamps[0]) })
		runs = append(runs, stamps[:end])
		stamps = stamps[end:]
	}
	batches := []table.Batch{x.directory.documents}
	take := func(run []freecore.Stamp) (table.Batch, error) { return x.takeDocuments(blockOf(run[0]), run) }
	for batch, err := range readAhead(runs, take) {
		if err != nil {
			return table.Batch{}, err
		}
		batches = append(batches, batch)
	}
	return table.Concat(batches)
}

func (x *Index) takeDocuments(i int, stamps []freecore.Stamp) (_ table.Batch, err error) {
	var b block
	if i >= 0 {
		b, err = x.readDocuments(i)
	}
	if err != nil {
		return table.Batch{}, err
	}
	rows := make([]int, len(stamps))
	for j, stamp := range stamps {
		row, found := slices.BinarySearch(b.stamps, uint64(stamp))
		if !found {
			return table.Batch{}, x.File.Errorf("damaged index: no document has the stamp %d", stamp)
		}
		rows[j] = row
	}
	return b.documents.Take(rows), nil
}
