package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"
	"testing"

	"golang.org/x/image/tiff"
)

func TestFurtherFramesAndPagesAreNoticed(t *testing.T) {
	var page bytes.Buffer
	if err := tiff.Encode(&page, image.NewGray(image.Rect(0, 0, 2, 2)), nil); err != nil {
		t.Fatal(err)
	}
	pages := bytes.Clone(page.Bytes())
	directory := binary.LittleEndian.Uint32(pages[4:])
	entries := uint32(binary.LittleEndian.Uint16(pages[directory:]))
	binary.LittleEndian.PutUint32(pages[directory+2+12*entries:], uint32(len(pages)))

	const afterHeader = 33
	still := file(t, "tiny.png")
	moving := slices.Insert(bytes.Clone(still), afterHeader, pngChunk("acTL", []byte{0, 0, 0, 2, 0, 0, 0, 0})...)

	for i, data := range [][]byte{pages, moving, file(t, "scene.gif"), file(t, "ten-bits-animated.avif")} {
		if !MayHoldMore(data) {
			t.Errorf("file %d passes for one picture", i)
		}
	}
	for i, data := range [][]byte{page.Bytes(), still, still[:5], nil, file(t, "plain.jpg"), file(t, "scene.avif"), file(t, "tiles.heic")} {
		if MayHoldMore(data) {
			t.Errorf("file %d passes for several pictures", i)
		}
	}
}
