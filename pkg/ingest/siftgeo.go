package ingest

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

// A .siftgeo record is nine float32 (x, y, scale, angle, an affine shape and cornerness), the
// dimension as an int32, and the descriptor.
const (
	siftgeoExtension = ".siftgeo"
	siftgeoDimAt     = 36
	siftgeoDim       = 128
	siftgeoBytes     = siftgeoDimAt + 4 + siftgeoDim
	maxSiftgeoBytes  = 1 << 30
)

func isSiftgeoMember(m files.Member) bool {
	return m.IsAlone || !m.IsHidden() && files.Extension(m.Name) == siftgeoExtension
}

// isSiftgeo goes by the name, or by a first record that does not start as one of .fvecs would.
func isSiftgeo(s source) bool {
	head, _ := s.Head(siftgeoBytes) // an error comes back at the next read
	isRecord := len(head) == siftgeoBytes && le.Uint32(head[siftgeoDimAt:]) == siftgeoDim && !isDim(int(le.Uint32(head)))
	return isRecord || files.Extension(s.name) == siftgeoExtension
}

func readSiftgeoFile(s source) (table.Table, error) {
	return readSiftgeo(s.name, parallel.Items([]files.Member{s.Member(s.name)})), nil
}

// readSiftgeo makes a bag of each .siftgeo file among members.
func readSiftgeo(name string, members iter.Seq2[files.Member, error]) table.Table {
	bags := func(yield func(table.ImageBag, error) bool) {
		for m, err := range members {
			if err == nil && !isSiftgeoMember(m) {
				continue
			}
			var bag table.ImageBag
			if err == nil {
				bag, err = parseSiftgeo(m)
			}
			if !yield(bag, err) || err != nil {
				return
			}
		}
	}
	meta := table.Meta{Space: table.Space{Descriptor: "siftgeo"}}
	return table.OfBags(meta, bags, siftgeoDim, table.Keypoints).FromFile(name)
}

func parseSiftgeo(m files.Member) (table.ImageBag, error) {
	data, err := m.Read(maxSiftgeoBytes)
	if err != nil {
		return table.ImageBag{}, files.WithPath(m.Path, err)
	}
	bag := table.ImageBag{ID: m.Name, Descriptors: data[:0], Keypoints: make([][4]float32, 0, len(data)/siftgeoBytes)}
	for record := range slices.Chunk(data, siftgeoBytes) {
		if len(record) < siftgeoBytes || le.Uint32(record[siftgeoDimAt:]) != siftgeoDim {
			return table.ImageBag{}, fmt.Errorf("%s: descriptor %d is cut short, or is no .siftgeo record of dimension %d", m.Path, len(bag.Keypoints)+1, siftgeoDim)
		}
		var point [4]float32
		for i := range point {
			point[i] = math.Float32frombits(le.Uint32(record[4*i:]))
		}
		bag.Keypoints = append(bag.Keypoints, point)
		bag.Descriptors = append(bag.Descriptors, record[siftgeoDimAt+4:]...)
	}
	return bag, nil
}
