package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"

	"github.com/gen2brain/avif"
	"github.com/gen2brain/heic"
)

// errUndecodable stands for the libraries' errors, which give no cause.
var errUndecodable = errors.New("its picture is damaged, or of a kind that the decoder lacks")

// narrowestHEIC is the least width at which the library agrees with libheif on the length of a row.
const narrowestHEIC = 49

// decodeHEIC changes the file.
func decodeHEIC(file []byte) (image.Image, error) {
	all, primary := heifProperties(file)
	for _, c := range hevcConfigurations(primary) {
		if c.isGrey() && c.isDeep() {
			return nil, unsupported("a grey HEIC picture of more than 8 bits")
		}
	}
	for _, c := range hevcConfigurations(all) {
		c.chooseOutput()
	}
	startHEIC()
	header, err := heic.DecodeConfig(bytes.NewReader(file))
	if err == nil && header.Width < narrowestHEIC {
		return nil, unsupported(fmt.Sprintf("a HEIC picture under %d pixels wide", narrowestHEIC))
	}
	img, err := heic.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, errUndecodable
	}
	return img, nil
}

// hevcConfiguration repeats what the coded data says of itself, and decides only the form of libheif's output.
type hevcConfiguration []byte

const chromaAt, depthAt = 16, 17

func hevcConfigurations(properties []box) (found []hevcConfiguration) {
	for _, p := range properties {
		if p.kind == "hvcC" && len(p.body) > depthAt {
			found = append(found, p.body)
		}
	}
	return found
}

func (c hevcConfiguration) isGrey() bool { return c[chromaAt]&3 == 0 }
func (c hevcConfiguration) isDeep() bool { return c[depthAt]&7 > 0 }

// chooseOutput sets the chroma format. libheif works in 4:4:4, so that is quickest; but only on its way to another does
// it narrow deeper samples to the 8 bits that the library expects.
func (c hevcConfiguration) chooseOutput() {
	const chroma420, chroma444 = 0xfd, 0xff
	switch {
	case c.isGrey():
	case c.isDeep():
		c[chromaAt] = chroma420
	default:
		c[chromaAt] = chroma444
	}
}

func decodeAVIF(file []byte) (image.Image, error) {
	startAVIF()
	// When the codec fails, the library gives a blank picture and no error. Only the duration, 1 for a still, is then unset.
	decoded, err := avif.DecodeAll(bytes.NewReader(file))
	if err != nil || len(decoded.Delay) != 1 || decoded.Delay[0] != 1 {
		return nil, errUndecodable
	}
	return decoded.Image[0], nil
}
