package collection

import (
	"cmp"
	"fmt"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// The one column of an inverted file has a blob for each signature, then one for the list of each word in use, and
// last the directory. So a search reads only its words' lists and its best matches.

// invertedVersion changes with what the blobs hold.
const invertedVersion = 1

// directory is the last blob of an inverted file.
type directory struct {
	format  search.SparseFormat
	words   []uint32  // rising
	weights []float32 // one for each signature
	// rows is an Arrow file with the signatures' description and other columns.
	rows []byte
}

func (d directory) Encode(e *wire.Encoder) {
	e.Uint(invertedVersion)
	d.format.Encode(e)
	e.Uint(uint64(len(d.words)))
	for _, word := range d.words {
		e.Uint(uint64(word))
	}
	e.Uint(uint64(len(d.weights)))
	e.Float32s(d.weights...)
	e.Bytes(d.rows)
}

func readDirectory(file table.Seekable) (directory, error) {
	d, err := openDirectory(file, invertedVersion)
	if err != nil {
		return directory{}, err
	}
	read := directory{
		format:  search.DecodeSparseFormat(d),
		words:   wire.DecodeList(d, search.MaxWords, 1, func(d *wire.Decoder) uint32 { return uint32(d.Int(search.MaxWords)) }),
		weights: d.Float32s(d.Count(search.MaxRows, 4), 0, 1),
		rows:    d.Bytes(),
	}
	d.Require(len(read.weights)+len(read.words)+1 == file.Rows, "it has not the rows that its directory lists")
	d.Require(!read.format.Compact || read.format == search.CompactStored, "its format is unknown")
	return read, damaged(file, d.Finish())
}

// OpenInverted reads the directory of an inverted file.
func OpenInverted(file table.Seekable) (*Collection, error) {
	directory, err := readDirectory(file)
	if err != nil {
		return nil, err
	}
	c := &Collection{Sparse: &invertedFile{file, directory}, Dim: directory.format.Dim()}
	c.Table, c.Rows, err = unpack(file.Name, directory.rows)
	if err == nil {
		c.IDs, err = ingest.IDs(c.Table, c.Rows)
	}
	if err == nil && len(c.IDs) != len(directory.weights) {
		err = damaged(file, fmt.Errorf("it has %d ids for %d signatures", len(c.IDs), len(directory.weights)))
	}
	return c, err
}

// invertedFile is a search.InvertedFile on disk.
type invertedFile struct {
	file table.Seekable
	directory
}

func (f *invertedFile) Format() search.SparseFormat { return f.format }

func (f *invertedFile) Weights() []float32 { return f.weights }

func (f *invertedFile) List(word uint32, buffer *[]byte) (search.List, error) {
	at, isUsed := slices.BinarySearch(f.words, word)
	if !isUsed {
		return search.List{}, nil
	}
	blob, err := f.file.Blob(len(f.weights)+at, buffer)
	list, listErr := f.format.ReadList(blob, len(f.weights))
	return list, cmp.Or(err, damaged(f.file, listErr))
}

func (f *invertedFile) Signature(row int) (search.Sparse, error) {
	blob, err := f.file.Blob(row, new([]byte))
	d := wire.NewDecoder(blob)
	signature := f.format.Decode(d)
	return signature, cmp.Or(err, damaged(f.file, d.Finish()))
}

// Take gives some rows of a collection of sparse signatures as a table, as encode wrote them.
func (c *Collection) Take(rows []int) table.Table {
	const batchRows = 128
	layOut := func(rows []int, signatures []search.Sparse) table.Batch {
		format := c.Sparse.Format()
		format.Width = max(format.Width, 1) // which no signature has shown
		return c.Rows.Take(rows).With(SparseColumns(signatures, format)...)
	}
	t := table.Table{Name: c.Table.Name, Meta: c.Table.Meta, Schema: layOut(nil, nil)}
	t.Batches = func(yield func(table.Batch, error) bool) {
		for some := range slices.Chunk(rows, batchRows) {
			var errs []error
			signatures := batch.Map(some, func(row int) search.Sparse {
				signature, err := c.Sparse.Signature(row)
				errs = append(errs, err)
				return signature
			})
			if err := cmp.Or(errs...); err != nil {
				yield(table.Batch{}, err)
				return
			}
			if !yield(layOut(some, signatures), nil) {
				return
			}
		}
	}
	return t
}
