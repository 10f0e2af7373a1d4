package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// npyHeader describes a NumPy array: rows of vectors, or with three axes rows of bags.
type npyHeader struct {
	kind               string // such as f4
	size               int    // of a number
	bigEndian, fortran bool
	shape              []int
	// length is where the numbers start.
	length int
}

const npyMagic = "\x93NUMPY"

func isNPY(s source) bool { return bytes.HasPrefix(s.head, []byte(npyMagic)) }

func readNPY(s source) (table.Table, error) {
	h, err := readNPYHeader(s.Input)
	if err != nil {
		return s.fail(err)
	}
	rows, rowBytes := h.shape[0], h.size
	for _, length := range h.shape[1:] {
		rowBytes *= length
	}
	var read func(first, n int) ([]byte, error)
	if h.fortran {
		read, err = h.acrossColumns(s.Input, rowBytes)
	} else {
		_, err = s.Discard(h.length)
		read = func(first, n int) ([]byte, error) { return readExactly(s.Input, n*rowBytes, first+n == rows) }
	}
	if err != nil {
		return s.fail(err)
	}
	first := 0
	return s.stream(h.batch(nil), func() (table.Batch, error) {
		n := min(rows-first, max(1, table.BatchBytes/rowBytes))
		if n == 0 {
			return table.Batch{}, io.EOF
		}
		raw, err := read(first, n)
		first += n
		return h.batch(raw), err
	}), nil
}

var errTrailing = errors.New("more bytes follow the array (was numpy.save called several times on one file?)")

func readExactly(in *files.Input, n int, isLast bool) ([]byte, error) {
	raw := make([]byte, n)
	got, err := files.Fill(in, raw)
	if got < n && errors.Is(err, io.EOF) {
		return nil, files.ErrCutShort
	}
	if err != nil && !errors.Is(err, io.EOF) || !isLast {
		return raw, err
	}
	more, err := in.Head(1)
	if len(more) > 0 {
		return nil, errTrailing
	}
	return raw, err
}

// acrossColumns reads rows of an array in which the first axis varies fastest.
func (h npyHeader) acrossColumns(in *files.Input, rowBytes int) (func(first, n int) ([]byte, error), error) {
	file, err := in.Random()
	if err != nil {
		return nil, err
	}
	rows := h.shape[0]
	width := rowBytes / h.size
	dim := h.shape[len(h.shape)-1]
	dataBytes := int(file.Size()) - h.length
	if dataBytes/rowBytes < rows {
		return nil, files.ErrCutShort
	}
	if dataBytes > rows*rowBytes {
		return nil, errTrailing
	}
	return func(first, n int) ([]byte, error) {
		raw := make([]byte, n*rowBytes)
		column := make([]byte, n*h.size)
		for j := range width {
			stored := j%dim*(width/dim) + j/dim
			if _, err := file.ReadAt(column, int64(h.length+(stored*rows+first)*h.size)); err != nil {
				return nil, err
			}
			for i := range n {
				copy(raw[i*rowBytes+j*h.size:], column[i*h.size:][:h.size])
			}
		}
		return raw, nil
	}, nil
}

func (h npyHeader) batch(raw []byte) table.Batch {
	if h.bigEndian {
		for number := range slices.Chunk(raw, h.size) {
			slices.Reverse(number)
		}
	}
	numbers, _ := table.NewRawNumbers("", h.kind, raw) // the header was checked
	vectors := table.NewFixedLists(table.Vector, numbers, h.shape[len(h.shape)-1])
	if len(h.shape) == 2 {
		return table.NewBatch(vectors)
	}
	offsets := make([]int, vectors.Len()/h.shape[1]+1)
	for i := range offsets {
		offsets[i] = i * h.shape[1]
	}
	return table.NewBatch(table.NewLists(table.Bag, vectors, offsets))
}

var errNPYHeader = errors.New("its .npy header is damaged or cut short")

// readNPYHeader consumes nothing.
func readNPYHeader(in *files.Input) (h npyHeader, err error) {
	const versionAt, lengthAt = 6, 8
	head, err := in.Head(4 << 10)
	if err != nil {
		return h, err
	}
	if len(head) < lengthAt+4 {
		return h, errNPYHeader
	}
	h.length = lengthAt + 4 + int(le.Uint32(head[lengthAt:]))
	if head[versionAt] == 1 {
		h.length = lengthAt + 2 + int(le.Uint16(head[lengthAt:]))
	}
	if h.length > len(head) {
		return h, errNPYHeader
	}
	value := func(key, pattern string) string {
		if match := regexp.MustCompile(`['"]` + key + `['"] *: *` + pattern).FindSubmatch(head[:h.length]); match != nil {
			return string(match[1])
		}
		return ""
	}
	descr := value("descr", `['"]([<>|=]\w+)`)
	order := value("fortran_order", `(True|False)`)
	shape := value("shape", `(\([\d, L]*\))`)
	if order == "" || shape == "" {
		return h, errNPYHeader
	}
	h.kind = strings.TrimLeft(descr, "<>|=")
	h.bigEndian = strings.HasPrefix(descr, ">")
	h.fortran = order == "True"
	if _, known := table.NewRawNumbers("", h.kind, nil); !known {
		return h, errors.New("the array holds objects, text, records or complex numbers; save plain numbers, as with numpy.stack(rows).astype('float32')")
	}
	h.size = int(h.kind[1] - '0')
	for _, digits := range strings.FieldsFunc(shape, func(r rune) bool { return r < '0' || r > '9' }) {
		length, _ := strconv.Atoi(digits) // one out of range is the largest int, which is refused later
		h.shape = append(h.shape, length)
	}
	return h, h.checkShape(shape)
}

func (h npyHeader) checkShape(written string) error {
	const maxBagNumbers = 1 << 25
	switch axes := len(h.shape); {
	case axes != 2 && axes != 3:
		return fmt.Errorf("the array has the shape %s, not (rows, dimension); reshape(1, -1) makes it one vector", written)
	case !isDim(h.shape[axes-1]):
		return fmt.Errorf("the array has the shape %s, whose dimension is outside the limits of 1 to %d", written, vec.MaxDim)
	case axes == 3 && (h.shape[1] < 1 || h.shape[1] > maxBagNumbers/h.shape[2]):
		return fmt.Errorf("the array has the shape %s, whose bags are outside the limits of 1 to %d numbers", written, maxBagNumbers)
	}
	return nil
}
