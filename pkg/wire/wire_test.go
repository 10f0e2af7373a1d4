package wire

import (
	"bytes"
	"slices"
	"testing"
)

type everything struct{}

func (everything) Encode(e *Encoder) {
	e.Uint(0)
	e.Uint(300)
	e.Bool(true)
	e.String("é")
	e.Bytes([]byte{7})
	e.Float32s(1)
	e.Float64s(-2)
}

func TestSizeIsThatOfTheEncoding(t *testing.T) {
	const want = "\x00\xac\x02\x01\x02é\x01\x07\x00\x00\x80\x3f\x00\x00\x00\x00\x00\x00\x00\xc0"
	if got := Marshal(everything{}); string(got) != want || Size(everything{}) != len(want) {
		t.Errorf("got %x, and a size of %d", got, Size(everything{}))
	}
}

type fixed uint64

func (f fixed) Encode(e *Encoder) { e.Fixed64(uint64(f)) }

// The lengths lie either side of the longest that takes one byte.
func TestListsAndBytesSurviveTheWireButNoCut(t *testing.T) {
	for _, length := range []int{0, 1, 127, 128, 300} {
		field := bytes.Repeat([]byte{7}, length)
		message := Func(func(e *Encoder) {
			EncodeList(e, []fixed{1, 1 << 63})
			e.Bytes(field)
		})
		data := Marshal(message)
		for end := range len(data) + 1 {
			d := NewDecoder(data[:end])
			list := DecodeList(d, 2, 8, (*Decoder).Fixed64)
			same := bytes.Equal(d.Bytes(), field) && slices.Equal(list, []uint64{1, 1 << 63})
			if whole := end == Size(message); whole != (d.Finish() == nil) || whole && !same || d.Len() > 0 {
				t.Fatalf("%d of %d bytes gave %v, %v", end, len(data), list, d.Err())
			}
		}
	}
}
