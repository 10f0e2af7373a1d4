package ingest

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"gossipdex/internal/files"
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

// readSiftgeo makes a bag of each .siftgeo file among members.
func readSiftgeo(name string, members iter.Seq2[files.Member, error]) (table.Table, error) {
	bags := func(yield func(table.ImageBag, error) bool) {
		found, other := false, ""
		for m, err := range members {
			if err == nil && !m.IsAlone && (m.IsHidden() || files.Extension(m.Name) != siftgeoExtension) {
				other = cmp.Or(other, m.Name)
				continue
			}
			var bag table.ImageBag
			if found = true; err == nil {
				bag, err = parseSiftgeo(m)
			}
			if !yield(bag, err) || err != nil {
				return
			}
		}
		if !found {
			yield(table.ImageBag{}, fmt.Errorf("%s: it holds no .siftgeo files (but %s); images go to extract, and tables are unpacked and named one by one", name, cmp.Or(other, "nothing")))
		}
	}
	t := table.OfBags(table.Meta{Space: table.Space{Descriptor: "siftgeo"}}, bags, siftgeoDim, true)
	t.Name = name
	origin := table.Origin{File: name}
	return t.Map(func(b table.Batch) (table.Batch, error) {
		b = b.From(origin)
		origin.FirstRow += b.Rows()
		return b, nil
	})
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
		bag.Keypoints, bag.Descriptors = append(bag.Keypoints, point), append(bag.Descriptors, record[siftgeoDimAt+4:]...)
	}
	return bag, nil
}
