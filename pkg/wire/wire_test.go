package wire

import "testing"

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
