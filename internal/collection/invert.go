package collection

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"slices"

	"gossipdex/internal/files"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// Invert makes the inverted file of a table of sparse signatures, as that is read. It holds a part of them at a
// time, and keeps each part's lists in a scratch file until all can be merged. It tells progress how many are read.
func Invert(signatures table.Table, progress func(done int)) (table.Table, error) {
	signatures, err := ingest.WithIDs(signatures)
	if err != nil {
		return table.Table{}, err
	}
	meta := signatures.Meta.After(table.Stage{Command: "fcindex", Settings: map[string]any{}})
	t := table.Table{Meta: table.Meta{Kind: table.KindInverted, Stages: meta.Stages, Space: meta.Space}, Schema: blobBatch()}
	t.Batches = func(yield func(table.Batch, error) bool) {
		x := inversion{signatures: signatures, progress: progress, write: func(blob []byte) error {
			if !yield(blobBatch(blob), nil) {
				return errUnwanted
			}
			return nil
		}}
		if err := x.run(); err != nil && !errors.Is(err, errUnwanted) {
			yield(table.Batch{}, err)
		}
	}
	return t, nil
}

var errUnwanted = errors.New("the reader has stopped")

type inversion struct {
	signatures table.Table
	progress   func(done int)
	write      func(blob []byte) error

	directory
	others  []table.Batch
	scratch *os.File
	spilled int64
	runs    []run
}

// run is the lists of one part, in the scratch file.
type run struct {
	firstRow int
	words    []uint32
	// bounds has where each word's list starts, and where the last ends.
	bounds []int64
}

func (x *inversion) run() (err error) {
	x.scratch, err = files.Scratch()
	if err != nil {
		return err
	}
	defer x.scratch.Close()
	for t := range Parts(x.signatures) {
		if err := x.add(t); err != nil {
			return err
		}
	}
	if err := x.packRows(); err != nil {
		return err
	}
	for _, word := range x.words {
		if err := x.merge(word); err != nil {
			return err
		}
	}
	return x.write(wire.Marshal(x.directory))
}

// add writes the signatures of a part, and spills their lists.
func (x *inversion) add(t table.Table) error {
	part, err := Open(t, nil)
	if err != nil {
		return err
	}
	format := part.Sparse.Format()
	switch {
	case len(x.weights)+len(part.IDs) > search.MaxRows:
		return t.Errorf("an index holds at most %d signatures", search.MaxRows)
	case format.Width == 0:
		format.Width = x.format.Width
	case x.format.Width != 0 && format != x.format:
		return t.Errorf("its signatures differ in dimension")
	}
	if err := part.Form().CheckSearchable(); err != nil {
		return err
	}
	for _, signature := range part.InMemory.Signatures {
		if err := x.write(wire.Marshal(signature)); err != nil {
			return err
		}
	}
	err = x.spill(part.InMemory.Lists())
	x.format = format
	x.weights = append(x.weights, part.Sparse.Weights()...)
	x.others = append(x.others, part.Rows)
	x.progress(len(x.weights))
	return err
}

func (x *inversion) spill(words []uint32, lists [][]byte) error {
	const bufferBytes = 1 << 20
	out := bufio.NewWriterSize(x.scratch, bufferBytes)
	r := run{firstRow: len(x.weights), words: words, bounds: []int64{x.spilled}}
	for _, list := range lists {
		_, _ = out.Write(list) // Flush reports any error
		x.spilled += int64(len(list))
		r.bounds = append(r.bounds, x.spilled)
	}
	x.runs = append(x.runs, r)
	x.words = slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.words, words))))
	return out.Flush()
}

func (x *inversion) packRows() error {
	rows, err := table.Concat(x.others)
	if err != nil {
		return x.signatures.Errorf("%w", err)
	}
	_, idsErr := ingest.UniqueIDs(x.signatures, rows)
	x.rows, err = pack(x.signatures.Meta, rows)
	return cmp.Or(idsErr, err)
}

// merge writes the list of a word, which is the next in every run that has it.
func (x *inversion) merge(word uint32) error {
	var parts [][]byte
	var firstRows []int
	for i := range x.runs {
		r := &x.runs[i]
		if len(r.words) == 0 || r.words[0] != word {
			continue
		}
		part := make([]byte, r.bounds[1]-r.bounds[0])
		if _, err := x.scratch.ReadAt(part, r.bounds[0]); err != nil {
			return err
		}
		parts = append(parts, part)
		firstRows = append(firstRows, r.firstRow)
		r.words = r.words[1:]
		r.bounds = r.bounds[1:]
	}
	return x.write(x.format.JoinLists(parts, firstRows))
}
