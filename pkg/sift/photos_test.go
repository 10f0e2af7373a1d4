package sift

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gossipdex/pkg/kernel/isa"
	"gossipdex/pkg/picture"
)

const oxford = "../../../shared/data/oxford"

var oxfordScenes = []string{"graf", "boat", "bikes", "leuven"}

// openCVMatches holds the correct matches of OpenCV 5.0's SIFT, from view 1 to views 2 and 3 of each scene.
var openCVMatches = []struct {
	options Options
	counts  [4][2]int
}{
	{Options{Descriptor: SIFT, ContrastThreshold: 0.04}, [4][2]int{{1044, 391}, {2414, 1789}, {741, 544}, {1147, 880}}},
	{Options{Descriptor: RootSIFT, ContrastThreshold: 0.04}, [4][2]int{{1081, 466}, {2559, 1892}, {766, 567}, {1181, 907}}},
	{Options{Descriptor: SIFT, ContrastThreshold: 0.01}, [4][2]int{{1429, 517}, {2739, 2032}, {2172, 1492}, {2301, 1996}}},
	{Options{Descriptor: RootSIFT, ContrastThreshold: 0.01}, [4][2]int{{1486, 621}, {2923, 2149}, {2264, 1545}, {2371, 2063}}},
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readPicture(t *testing.T, path string) picture.Gray {
	t.Helper()
	pic, err := picture.Decode(readFile(t, path), 0)
	if err != nil {
		t.Fatal(err)
	}
	return pic
}

func TestOxfordMatchesAreNoFewerThanOpenCVs(t *testing.T) {
	if _, err := os.Stat(oxford); err != nil {
		t.Skipf("needs the Oxford affine scenes: %v", err)
	}
	for _, peer := range openCVMatches {
		for s, name := range oxfordScenes {
			t.Run(fmt.Sprint(peer.options.Descriptor, "/", peer.options.ContrastThreshold, "/", name), func(t *testing.T) {
				t.Parallel()
				e := extractorFor(t, peer.options, isa.Best())
				view := func(i int) Features {
					return e.Extract(readPicture(t, fmt.Sprintf("%s/%s/img%d.png", oxford, name, i)))
				}
				first := view(1)
				for i, want := range peer.counts[s] {
					got := correctMatches(first, view(i+2), readHomography(t, fmt.Sprintf("%s/%s/H1to%dp", oxford, name, i+2)))
					t.Logf("view %d: %d correct matches, against %d", i+2, got, want)
					if got < want {
						t.Fail()
					}
				}
			})
		}
	}
}

type homography [9]float64

func readHomography(t *testing.T, path string) (h homography) {
	t.Helper()
	text := strings.NewReader(string(readFile(t, path)))
	for i := range h {
		if _, err := fmt.Fscan(text, &h[i]); err != nil {
			t.Fatal(err)
		}
	}
	return h
}

func (h homography) apply(k Keypoint) (x, y float64) {
	row := func(i int) float64 { return h[3*i]*float64(k.X) + h[3*i+1]*float64(k.Y) + h[3*i+2] }
	return row(0) / row(2), row(1) / row(2)
}

// correctMatches counts the features of a whose nearest descriptor in b passes the ratio test at 0.8 and lies within
// 3 pixels of the truth. It starts from the best feature in that circle and looks for a rival, which is the quicker way.
func correctMatches(a, b Features, truth homography) (count int) {
	for i, k := range a.Keypoints {
		x, y := truth.apply(k)
		descriptor, best, distance := a.row(i), -1, math.MaxInt32
		for j, other := range b.Keypoints {
			if math.Abs(float64(other.X)-x) > 3 || other.distanceTo(x, y) > 3 {
				continue
			}
			if d := squaredDistance(descriptor, b.row(j), distance); d < distance {
				best, distance = j, d
			}
		}
		if best >= 0 && !hasRival(descriptor, b, best, distance*100/64) {
			count++
		}
	}
	return count
}

func hasRival(descriptor []uint8, b Features, best, within int) bool {
	for j := range b.Keypoints {
		if j != best && squaredDistance(descriptor, b.Descriptors.Bytes[j*Dim:], within) <= within {
			return true
		}
	}
	return false
}

func TestEncodingsOfOneSceneShareTheirKeypoints(t *testing.T) {
	const folder = "../picture/testdata"
	plain := extract(t, readPicture(t, filepath.Join(folder, "plain.jpg"))).Keypoints
	const most, twoThirds = 0.5, 2.0 / 3 // dithering and strong compression move more of them
	for name, share := range map[string]float64{
		"cmyk.jpg": twoThirds, "exif-rotated.jpg": twoThirds, "gray16.png": twoThirds, "lossy.webp": twoThirds, "palette.png": twoThirds,
		"png-named.jpg": twoThirds, "progressive.jpg": twoThirds, "no-end-marker.jpg": twoThirds, "twelve-bits-in-sixteen.png": twoThirds,
		"scene.heic": twoThirds, "scene.gif": most, "scene.avif": most,
	} {
		found, shared := extract(t, readPicture(t, filepath.Join(folder, name))).Keypoints, 0
		for _, k := range found {
			if slices.ContainsFunc(plain, func(p Keypoint) bool { return p.distanceTo(float64(k.X), float64(k.Y)) < 1.5 }) {
				shared++
			}
		}
		t.Logf("%s: %d of %d", name, shared, len(found))
		if float64(shared) <= share*float64(len(found)) || 2*shared <= len(plain) {
			t.Fail()
		}
	}
}
