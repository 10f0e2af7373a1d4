package ingest

import (
	"errors"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// A Big-ANN file has two uint32, the count and the dimension, and then the vectors. Only its extension
// gives the type of the numbers.
const bigANNHeaderBytes = 8

var bigANNKinds = map[string]string{".fbin": "f4", ".f16bin": "f2", ".ibin": "i4", ".u8bin": "u1", ".i8bin": "i1"}

func bigANNShape(head []byte) (rows, dim int) { return int(le.Uint32(head)), int(le.Uint32(head[4:])) }

func isNamedBigANN(s source) bool { return bigANNKinds[files.Extension(s.name)] != "" }

func readNamedBigANN(s source) (table.Table, error) {
	return readBigANN(s, bigANNKinds[files.Extension(s.name)])
}

func readBigANN(s source, kind string) (table.Table, error) {
	if len(s.head) < bigANNHeaderBytes {
		return s.fail(files.ErrCutShort)
	}
	rows, dim := bigANNShape(s.head)
	h := array{kind: kind, size: int(kind[1] - '0'), shape: []int{rows, dim}, length: bigANNHeaderBytes}
	if err := h.checkShape(); err != nil {
		return s.fail(err)
	}
	return h.read(s)
}

// bytesPerNumber is what a file's length leaves for each number that a Big-ANN header promises, or 0.
func bytesPerNumber(s source) int64 {
	if len(s.head) < bigANNHeaderBytes {
		return 0
	}
	rows, dim := bigANNShape(s.head)
	if rows == 0 || !isDim(dim) {
		return 0
	}
	file, err := s.Random()
	if err != nil || (file.Size()-bigANNHeaderBytes)%int64(rows*dim) != 0 {
		return 0
	}
	return (file.Size() - bigANNHeaderBytes) / int64(rows*dim)
}

// isSizedBigANN serves a pipe or a file named otherwise. It copies a pipe, after which only Again and
// Random work, so it is tried last.
func isSizedBigANN(s source) bool {
	size := bytesPerNumber(s)
	return size == 1 || size == 4
}

func readSizedBigANN(s source) (table.Table, error) {
	if bytesPerNumber(s) == 1 {
		return s.fail(errors.New("it holds Big-ANN bytes, which may be signed or not; give it as a file named .u8bin or .i8bin"))
	}
	again, err := s.Again()
	if err != nil {
		return s.fail(err)
	}
	s.Reset(again)
	head, _ := s.Head(1 << 16) // an error comes back at the next read
	if len(head) > bigANNHeaderBytes && looksLikeIntegers(head[bigANNHeaderBytes:], len(head)) {
		return readBigANN(s, "i4")
	}
	return readBigANN(s, "f4")
}
