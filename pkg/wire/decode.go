package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Decoder reads what an Encoder wrote, from bytes that cannot be trusted. After its first error it
// gives zero values, so a caller checks only Finish. It never allocates more than the bytes can fill.
type Decoder struct {
	rest []byte
	err  error
}

var errCutShort = errors.New("the message is cut short")

// NewDecoder reads data. What it returns may share data's memory.
func NewDecoder(data []byte) *Decoder { return &Decoder{rest: data} }

// Finish returns the first error, counting bytes left over as one.
func (d *Decoder) Finish() error {
	d.Require(len(d.rest) == 0, "bytes follow the end of the message")
	return d.err
}

// Err returns the first error so far, for a caller that need not read to the end.
func (d *Decoder) Err() error { return d.err }

// Len is how many bytes are left: none, after an error.
func (d *Decoder) Len() int { return len(d.rest) }

// Require makes a failed check the decoder's error, and reports whether all is still well.
func (d *Decoder) Require(holds bool, otherwise string) bool {
	if !holds {
		d.fail(errors.New(otherwise))
	}
	return d.err == nil
}

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.rest = nil
		d.err = err
	}
}

// Uint reads a varint.
func (d *Decoder) Uint() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.fail(errCutShort)
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

// Fixed64 reads eight bytes.
func (d *Decoder) Fixed64() uint64 {
	var b [8]byte
	copy(b[:], d.Raw(len(b)))
	return binary.LittleEndian.Uint64(b[:])
}

// Int reads a varint that may not pass limit.
func (d *Decoder) Int(limit int) int {
	v := d.Uint()
	if v > uint64(max(0, limit)) {
		d.fail(fmt.Errorf("the message holds %d where %d is the limit", v, limit))
		return 0
	}
	return int(v)
}

// Count reads the length of a list whose items take at least itemBytes each.
func (d *Decoder) Count(limit, itemBytes int) int { return d.Int(min(limit, len(d.rest)/itemBytes)) }

// DecodeList reads what EncodeList wrote, for items that take at least itemBytes each.
func DecodeList[T any](d *Decoder, limit, itemBytes int, decode func(*Decoder) T) []T {
	items := make([]T, d.Count(limit, itemBytes))
	for i := range items {
		items[i] = decode(d)
	}
	return items
}

// Bool reads one byte.
func (d *Decoder) Bool() bool { return d.Int(1) == 1 }

// Raw reads n bytes, or gives nil.
func (d *Decoder) Raw(n int) []byte {
	if n < 0 || n > len(d.rest) {
		d.fail(errCutShort)
		return nil
	}
	b := d.rest[:n:n]
	d.rest = d.rest[n:]
	return b
}

// Bytes reads a length and that many bytes.
func (d *Decoder) Bytes() []byte {
	// A search reads millions of short fields, whose length is a single byte.
	if rest := d.rest; len(rest) > 0 && rest[0] < 0x80 && int(rest[0]) < len(rest) {
		end := 1 + int(rest[0])
		d.rest = rest[end:]
		return rest[1:end:end]
	}
	return d.Raw(d.Int(len(d.rest)))
}

// Float32s reads n values from low to high, which no NaN is, or gives nil.
func (d *Decoder) Float32s(n int, low, high float64) []float32 {
	return floats(d, n, 4, low, high, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) })
}

// Float64s is like Float32s.
func (d *Decoder) Float64s(n int, low, high float64) []float64 {
	return floats(d, n, 8, low, high, func(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) })
}

// Float32 reads one value from low to high.
func (d *Decoder) Float32(low, high float64) float32 { return append(d.Float32s(1, low, high), 0)[0] }

// Float64 reads one value from low to high.
func (d *Decoder) Float64(low, high float64) float64 { return append(d.Float64s(1, low, high), 0)[0] }

func floats[T float32 | float64](d *Decoder, n, size int, low, high float64, read func([]byte) T) []T {
	raw := d.Raw(n * size)
	if len(raw) == 0 {
		return nil
	}
	values := make([]T, n)
	for i := range values {
		values[i] = read(raw[i*size:])
		if !(float64(values[i]) >= low && float64(values[i]) <= high) {
			d.fail(fmt.Errorf("the message holds %g where %g to %g belongs", values[i], low, high))
			return nil
		}
	}
	return values
}

// Strings reads a count of at most limit, and that many strings.
func (d *Decoder) Strings(limit int) []string {
	return DecodeList(d, limit, 1, func(d *Decoder) string { return string(d.Bytes()) })
}
