package ingest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gossipdex/internal/files"
	"gossipdex/internal/spill"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// array describes the numbers that follow a header: rows of vectors, or with three axes rows of bags.
// Beside those, one with a single axis is a column, and may hold text.
type array struct {
	kind               string // as in NumPy, such as f4
	size               int    // of an item
	bigEndian, fortran bool
	shape              []int
	// length is where the numbers start.
	length int
	// name is that of its column, if not the usual one for vectors or bags.
	name string
}

const npyMagic = "\x93NUMPY"

func isNPY(s source) bool { return bytes.HasPrefix(s.head, []byte(npyMagic)) }

func readNPY(s source) (table.Table, error) {
	h, err := readNPYHeader(s.Input)
	if err != nil {
		return s.fail(err)
	}
	if len(h.shape) < 2 {
		return s.fail(h.wrongShape())
	}
	return h.read(s)
}

func (h array) read(s source) (_ table.Table, err error) {
	rows, rowBytes := h.shape[0], h.size
	for _, length := range h.shape[1:] {
		rowBytes *= length
	}
	var read func(first, n int) ([]byte, error)
	if h.fortran && len(h.shape) > 1 {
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

var errTrailing = errors.New("more bytes follow the array than its header says (were several saved to one file?)")

func readExactly(in *files.Input, n int, isLast bool) ([]byte, error) {
	raw := make([]byte, n)
	spill.Prefer(raw)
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
func (h array) acrossColumns(in *files.Input, rowBytes int) (func(first, n int) ([]byte, error), error) {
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

func (h array) batch(raw []byte) table.Batch {
	if h.isText() {
		return table.NewBatch(table.NewStrings(h.name, h.strings(raw)))
	}
	if h.bigEndian {
		for number := range slices.Chunk(raw, h.size) {
			slices.Reverse(number)
		}
	}
	numbers, _ := table.NewRawNumbers(h.name, h.kind, raw) // the header was checked
	if len(h.shape) == 1 {
		return table.NewBatch(numbers)
	}
	vectors := table.NewFixedLists(cmp.Or(h.name, table.Vector), numbers, h.shape[len(h.shape)-1])
	if len(h.shape) == 2 {
		return table.NewBatch(vectors)
	}
	offsets := make([]int, vectors.Len()/h.shape[1]+1)
	for i := range offsets {
		offsets[i] = i * h.shape[1]
	}
	return table.NewBatch(table.NewLists(cmp.Or(h.name, table.Bag), vectors, offsets))
}

func (h array) isText() bool { return strings.HasPrefix(h.kind, "U") || strings.HasPrefix(h.kind, "S") }

// strings decodes items of UTF-32 or of bytes, which are padded with zeros.
func (h array) strings(raw []byte) (values []string) {
	var order binary.ByteOrder = le
	if h.bigEndian {
		order = binary.BigEndian
	}
	for item := range slices.Chunk(raw, h.size) {
		text := item
		if h.kind[0] == 'U' {
			text = nil
			for code := range slices.Chunk(item, 4) {
				text = utf8.AppendRune(text, rune(order.Uint32(code)))
			}
		}
		values = append(values, string(bytes.TrimRight(text, "\x00")))
	}
	return values
}

var errNPYHeader = errors.New("its .npy header is damaged or cut short")

// readNPYHeader consumes nothing.
func readNPYHeader(in *files.Input) (h array, err error) {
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
	for _, digits := range digitRun.FindAllString(shape, -1) {
		length, _ := strconv.Atoi(digits) // one out of range is the largest int, which is refused later
		h.shape = append(h.shape, length)
	}
	h.size, _ = strconv.Atoi(digitRun.FindString(h.kind)) // as above
	if len(h.shape) == 0 {
		return h, nil // nothing reads a scalar
	}
	_, isNumbers := table.NewRawNumbers("", h.kind, nil)
	isColumn := len(h.shape) == 1
	switch {
	case isColumn && h.isText() && isDim(h.size):
		if h.kind[0] == 'U' {
			h.size *= 4
		}
		return h, nil
	case isColumn && !isNumbers:
		return h, errors.New("the array holds objects, dates, records or complex numbers; save plain numbers or text, as with numpy.stack(rows) or array.astype(str)")
	case isColumn:
		return h, nil
	case !isNumbers:
		return h, errors.New("the array holds objects, text, records or complex numbers; save plain numbers, as with numpy.stack(rows).astype('float32')")
	}
	return h, h.checkShape()
}

func (h array) checkShape() error {
	const maxBagNumbers = 1 << 25
	switch axes := len(h.shape); {
	case axes > 3:
		return h.wrongShape()
	case !isDim(h.shape[axes-1]):
		return fmt.Errorf("the array has the shape %s, whose dimension is outside the limits of 1 to %d", h.tuple(), vec.MaxDim)
	case axes == 3 && (h.shape[1] < 1 || h.shape[1] > maxBagNumbers/h.shape[2]):
		return fmt.Errorf("the array has the shape %s, whose bags are outside the limits of 1 to %d numbers", h.tuple(), maxBagNumbers)
	}
	return nil
}

func (h array) wrongShape() error {
	return fmt.Errorf("the array has the shape %s, not (rows, dimension); reshape(1, -1) makes it one vector", h.tuple())
}

// tuple writes the shape as Python does.
func (h array) tuple() string {
	lengths := strings.ReplaceAll(strings.Trim(fmt.Sprint(h.shape), "[]"), " ", ", ")
	if len(h.shape) == 1 {
		lengths += ","
	}
	return "(" + lengths + ")"
}
