package report

import (
	"encoding/base64"
	"html/template"
	"slices"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/internal/thumbnail"
)

const maxPhotoBytes = 1 << 30

// Album is some photos by their ids. An id is only looked up, so it can lead to no other file.
type Album map[string]files.Member

// gallery numbers the photos that a page shows, so that it holds each once.
type gallery struct {
	wanted  []wantedPhoto
	numbers map[string]int // by path
	missing []string
}

type wantedPhoto struct {
	files.Member
	id string
}

type embedded struct {
	Number int
	Data   template.URL
}

// add gives the number of an id's photo in the first album that has it, or 0.
func (g *gallery) add(id string, albums ...Album) int {
	for _, album := range albums {
		if photo, found := album[id]; found {
			if g.numbers[photo.Path] == 0 {
				g.wanted = append(g.wanted, wantedPhoto{photo, id})
				g.numbers[photo.Path] = len(g.wanted)
			}
			return g.numbers[photo.Path]
		}
	}
	if slices.ContainsFunc(albums, func(album Album) bool { return len(album) > 0 }) {
		g.missing = append(g.missing, id)
	}
	return 0
}

// render makes the thumbnails on all cores, and gives the ids that are left without one.
func (g *gallery) render(progress func(done int)) (thumbnails []embedded, missing []string) {
	smallOnes := parallel.Map(parallel.Items(g.wanted), 8*parallel.Workers(), func(photo wantedPhoto) ([]byte, error) {
		small, _ := shrink(photo.Member) // one bad photo leaves a gap, and is reported as missing
		return small, nil
	})
	done := 0
	for small, err := range smallOnes {
		done++
		if small == nil || err != nil {
			g.missing = append(g.missing, g.wanted[done-1].id)
		} else {
			data := "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(small)
			thumbnails = append(thumbnails, embedded{done, template.URL(data)})
		}
		progress(done)
	}
	slices.Sort(g.missing)
	return thumbnails, slices.Compact(g.missing)
}

// shrink gives a small upright JPEG, without the photo's metadata.
func shrink(photo files.Member) ([]byte, error) {
	data, err := photo.Read(maxPhotoBytes)
	if err != nil {
		return nil, err
	}
	small, err := thumbnail.Make(data)
	return small.JPEG, err
}
