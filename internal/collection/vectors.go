package collection

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"gossipdex/internal/batch"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// The one column of an index of vectors has a blob for each page of vectors, then one for each block of the rows'
// other columns, and last the directory. So a search reads only the cells that it probes, and the blocks of its matches.

const (
	// vectorIndexVersion changes with what the blobs hold.
	vectorIndexVersion = 1
	blockRows          = 8192
)

// VectorFile is a search.VectorIndex with the table that it was made of.
type VectorFile struct {
	*search.VectorIndex
	// Table gives that table's name and description, and the schema of its other columns, ids included.
	Table table.Table
	// Options are those that it was built with.
	Options search.IndexOptions
	// Origin was taken off the vectors, and IsBlurred says that their distances were lost for want of one.
	Origin    []float64
	IsBlurred bool
	// IsNumbered says that the ids are the rows' numbers, which are not stored.
	IsNumbered bool

	file table.Seekable
}

// Store lays the index out with the other columns of its rows.
func (f *VectorFile) Store(rows table.Batch) (table.Table, error) {
	description, err := pack(f.Table.Meta, rows.Take(nil))
	if err != nil {
		return table.Table{}, err
	}
	if f.IsNumbered {
		rows = rows.Without(table.ID)
	}
	blocks := f.blocks(rows)
	blob := func(i int, buffer *[]byte) ([]byte, error) {
		switch first := (i - f.Pages()) * blockRows; {
		case i < f.Pages():
			return f.ReadPage(i, buffer)
		case i < f.Pages()+blocks:
			return pack(table.Meta{}, rows.Slice(first, min(first+blockRows, rows.Rows())))
		default:
			return wire.Marshal(wire.Func(func(e *wire.Encoder) { f.encode(e, description) })), nil
		}
	}
	meta := f.Table.Meta
	t := table.Table{Meta: table.Meta{Kind: table.KindVectorIndex, Stages: meta.Stages, Space: meta.Space}, Schema: blobBatch()}
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	t.Batches = parallel.Map(parallel.Items(batch.Range(f.Pages()+blocks+1)), 2*parallel.Workers(), func(i int) (table.Batch, error) {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		data, err := blob(i, buffer)
		return blobBatch(data), err
	})
	return t, nil
}

// blocks is how many hold some columns.
func (f *VectorFile) blocks(stored table.Batch) int {
	if len(stored.Names()) == 0 {
		return 0
	}
	return vec.CeilDiv(f.Rows(), blockRows)
}

func (f *VectorFile) encode(e *wire.Encoder, description []byte) {
	e.Uint(vectorIndexVersion)
	f.Encode(e)
	e.Uint(uint64(f.Options.Cells))
	e.String(string(f.Options.Metric))
	e.Uint(f.Options.Seed)
	if e.Bool(f.Origin != nil) {
		e.Float64s(f.Origin...)
	}
	e.Bool(f.IsBlurred)
	e.Bool(f.IsNumbered)
	e.Bytes(description)
}

// OpenVectorFile reads the directory of an index of vectors.
func OpenVectorFile(file table.Seekable) (*VectorFile, error) {
	d, err := openDirectory(file, vectorIndexVersion)
	if err != nil {
		return nil, err
	}
	f := &VectorFile{VectorIndex: search.DecodeVectorIndex(d, file.Rows), file: file}
	f.ReadPage = file.Blob
	f.Options = search.IndexOptions{Cells: d.Int(search.MaxVectors), Metric: search.Metric(d.Bytes()), Seed: d.Uint()}
	if d.Bool() {
		f.Origin = d.Float64s(f.Dim(), -math.MaxFloat64, math.MaxFloat64)
	}
	f.IsBlurred = d.Bool()
	f.IsNumbered = d.Bool()
	description := d.Bytes()
	if err := damaged(file, d.Finish()); err != nil {
		return nil, err
	}
	f.Table, _, err = unpack(file.Name, description)
	if err == nil && (f.Pages()+f.blocks(f.storedSchema())+1 != file.Rows || !f.Table.Schema.Has(f.Table.Meta.IDColumn)) {
		err = damaged(file, errors.New("it has not the rows that its directory lists"))
	}
	return f, err
}

func (f *VectorFile) storedSchema() table.Batch {
	if f.IsNumbered {
		return f.Table.Schema.Without(table.ID)
	}
	return f.Table.Schema
}

// Take reads the other columns of some rows, which must rise.
func (f *VectorFile) Take(rows []int) (table.Batch, error) {
	taken := f.storedSchema()
	if f.blocks(taken) > 0 && len(rows) > 0 {
		var runs [][]int
		for rest := rows; len(rest) > 0; {
			end, _ := slices.BinarySearch(rest, (rest[0]/blockRows+1)*blockRows)
			runs = append(runs, rest[:end])
			rest = rest[end:]
		}
		batches, errs := make([]table.Batch, len(runs)), make([]error, len(runs))
		parallel.For(len(runs), func(_, i int) { batches[i], errs[i] = f.takeInBlock(runs[i]) })
		err := cmp.Or(errs...)
		if err != nil {
			return table.Batch{}, err
		}
		taken, err = table.Concat(batches)
		if err != nil {
			return table.Batch{}, damaged(f.file, err)
		}
	}
	if f.IsNumbered {
		ids := table.NewNumbers(table.ID, batch.Map(rows, func(row int) int64 { return int64(row) }))
		taken = taken.WithFirst(ids)
	}
	return taken, nil
}

func (f *VectorFile) takeInBlock(rows []int) (table.Batch, error) {
	block := rows[0] / blockRows
	blob, err := f.file.Blob(f.Pages()+block, new([]byte))
	if err != nil {
		return table.Batch{}, err
	}
	_, all, err := unpack(f.file.Name, blob)
	if err != nil {
		return table.Batch{}, err
	}
	if all.Rows() != min(blockRows, f.Rows()-block*blockRows) {
		return table.Batch{}, damaged(f.file, errors.New("a block of rows has the wrong size"))
	}
	return all.Take(batch.Map(rows, func(row int) int { return row % blockRows })), nil
}

// Described reads all but the vectors.
func (f *VectorFile) Described() (c *Collection, err error) {
	c = &Collection{Table: f.Table, Dim: f.Dim()}
	c.Rows, err = f.Take(batch.Range(f.Rows()))
	if err == nil {
		c.IDs, err = ingest.IDs(c.Table, c.Rows)
	}
	return c, err
}

// Metric is the one asked for, or else the index's own. It refuses one for which the vectors were not kept well enough.
func (f *VectorFile) Metric(asked search.Metric) (search.Metric, error) {
	metric, err := f.Table.Metric(cmp.Or(asked, f.Options.Metric))
	if err == nil && (metric == search.L2 && f.IsBlurred || metric != search.L2 && f.Origin != nil) {
		err = f.Table.Errorf("its values need more than seven digits, so it serves only the metric that it was built for: run fcindex --metric %s", metric)
	}
	return metric, err
}

// Locate finds the vectors of another table, about the index's origin.
func (f *VectorFile) Locate(find Finder) Finder {
	return func(t table.Table) (*ingest.VectorLayout, error) {
		layout, err := find(t)
		if err == nil {
			layout.Origin = f.Origin
		}
		return layout, err
	}
}

// Explain names the file in an error about its pages.
func (f *VectorFile) Explain(err error) error {
	if errors.Is(err, search.ErrBadPage) {
		return damaged(f.file, err)
	}
	return err
}
