package ingest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

var le = binary.LittleEndian

// vecsKinds gives the type of the numbers that follow the dimension in each record.
var vecsKinds = map[string]string{".fvecs": "f4", ".ivecs": "i4", ".bvecs": "u1"}

// recordExtension recognises the formats that have no signature: by the name, or for a pipe or a
// file named otherwise by the dimension that each record repeats. It returns "" for others.
func recordExtension(name string, in *files.Input) string {
	if extension := files.Extension(name); extension == siftgeoExtension || vecsKinds[extension] != "" {
		return extension
	}
	head, _ := in.Head(siftgeoBytes) // an error comes back at the next read
	if len(head) < 5 {
		return ""
	}
	dim := int(le.Uint32(head))
	if dim < 1 || dim > vec.MaxDim {
		if len(head) == siftgeoBytes && le.Uint32(head[siftgeoDimAt:]) == siftgeoDim {
			return siftgeoExtension
		}
		return ""
	}
	head, _ = in.Head(min(4+4*dim, 1<<16)*8 + 4*dim)
	repeatsEvery := func(stride int) bool {
		for at := stride; at+4 <= len(head); at += stride {
			if le.Uint32(head[at:]) != uint32(dim) {
				return false
			}
		}
		return len(head) == stride || len(head) >= stride+4
	}
	switch {
	case repeatsEvery(4 + dim):
		return ".bvecs"
	case !repeatsEvery(4 + 4*dim):
		return ""
	case looksWhole(head, dim):
		return ".ivecs"
	default:
		return ".fvecs"
	}
}

// looksWhole reports whether all numbers lie from -2^23 to 2^27 as integers. As floats they would be
// 0, NaN or below 1e-33.
func looksWhole(records []byte, dim int) bool {
	isZero := true
	for at := 0; at+4 <= len(records); at += 4 {
		n := int32(le.Uint32(records[at:]))
		if n < -1<<23 || n >= 1<<27 {
			return false
		}
		isZero = isZero && (n == 0 || at%(4+4*dim) == 0)
	}
	return !isZero
}

func readVecs(name string, in *files.Input, extension string) (table.Table, error) {
	head, _ := in.Head(4) // the caller has seen any error
	if len(head) < 4 {
		return table.Table{}, files.WithPath(name, files.ErrCutShort)
	}
	kind, dim := vecsKinds[extension], int(int32(le.Uint32(head)))
	if dim < 1 || dim > vec.MaxDim {
		return table.Table{}, fmt.Errorf("%s: it is no %s file, or its dimension %d is outside the limits of 1 to %d", name, extension, dim, vec.MaxDim)
	}
	batch := func(raw []byte) table.Batch {
		numbers, _ := table.NewRawNumbers("", kind, raw) // a known kind
		return table.NewBatch(table.NewFixedLists(table.Vector, numbers, dim))
	}
	stride, row := 4+dim*int(kind[1]-'0'), 0
	return ofRuns(name, batch(nil), func() (table.Batch, error) {
		records := make([]byte, stride*max(1, min(table.BatchBytes/stride, 64+row))) // small for a small file
		n, err := files.Fill(in, records)
		if n == 0 || err != nil && !errors.Is(err, io.EOF) {
			return table.Batch{}, err
		}
		raw := records[:0]
		for records = records[:n]; len(records) > 0; records = records[stride:] {
			if row++; len(records) >= 4 && le.Uint32(records) != uint32(dim) {
				return table.Batch{}, fmt.Errorf("row %d: it has dimension %d after vectors of dimension %d; is it a %s file?", row, int32(le.Uint32(records)), dim, extension)
			}
			if len(records) < stride {
				return table.Batch{}, fmt.Errorf("row %d: %w", row, files.ErrCutShort)
			}
			raw = append(raw, records[4:stride]...)
		}
		return batch(raw), nil
	}), nil
}

// ofRuns makes the table of the batches that next gives before io.EOF.
func ofRuns(name string, schema table.Batch, next func() (table.Batch, error)) table.Table {
	origin := table.Origin{File: name}
	return table.Table{Name: name, Schema: schema.From(origin), Batches: func(yield func(table.Batch, error) bool) {
		for {
			b, err := next()
			if errors.Is(err, io.EOF) || !yield(b.From(origin), files.WithPath(name, err)) || err != nil {
				return
			}
			origin.FirstRow += b.Rows()
		}
	}}
}
