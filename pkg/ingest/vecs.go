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

func isDim(n int) bool { return n >= 1 && n <= vec.MaxDim }

func isVecs(s source) bool { return vecsExtension(s) != "" }

// vecsExtension tells the three formats apart, which have no magic number: by the name, or for a pipe
// or a file named otherwise by the dimension that each record repeats. It returns "" for others.
func vecsExtension(s source) string {
	extension := files.Extension(s.name)
	if vecsKinds[extension] != "" {
		return extension
	}
	if extension == siftgeoExtension || len(s.head) < 5 || !isDim(int(le.Uint32(s.head))) {
		return ""
	}
	dim := int(le.Uint32(s.head))
	head, _ := s.Head(min(4+4*dim, 1<<16)*8 + 4*dim) // an error comes back at the next read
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
	case looksLikeIntegers(head, dim):
		return ".ivecs"
	default:
		return ".fvecs"
	}
}

// looksLikeIntegers reports whether all numbers lie from -2^23 to 2^27 as integers. As floats they would be
// 0, NaN or below 1e-33.
func looksLikeIntegers(records []byte, dim int) bool {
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

func readVecs(s source) (table.Table, error) {
	if len(s.head) < 4 {
		return s.fail(files.ErrCutShort)
	}
	extension := vecsExtension(s)
	kind := vecsKinds[extension]
	dim := int(int32(le.Uint32(s.head)))
	if !isDim(dim) {
		return s.fail(fmt.Errorf("it is no %s file, or its dimension %d is outside the limits of 1 to %d", extension, dim, vec.MaxDim))
	}
	batch := func(raw []byte) table.Batch {
		numbers, _ := table.NewRawNumbers("", kind, raw) // a known kind
		return table.NewBatch(table.NewFixedLists(table.Vector, numbers, dim))
	}
	stride, row := 4+dim*int(kind[1]-'0'), 0
	return s.stream(batch(nil), func() (table.Batch, error) {
		records := make([]byte, stride*max(1, min(table.BatchBytes/stride, 64+row))) // small for a small file
		n, err := files.Fill(s, records)
		if n == 0 || err != nil && !errors.Is(err, io.EOF) {
			return table.Batch{}, err
		}
		raw := records[:0]
		for records = records[:n]; len(records) > 0; records = records[stride:] {
			row++
			if len(records) >= 4 && le.Uint32(records) != uint32(dim) {
				stated := int32(le.Uint32(records))
				return table.Batch{}, fmt.Errorf("row %d: it has dimension %d after vectors of dimension %d; is it a %s file?", row, stated, dim, extension)
			}
			if len(records) < stride {
				return table.Batch{}, fmt.Errorf("row %d: %w", row, files.ErrCutShort)
			}
			raw = append(raw, records[4:stride]...)
		}
		return batch(raw), nil
	}), nil
}
