package report

import (
	"encoding/base64"
	"html/template"
	"slices"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/internal/thumbnail"
)

// Album is some photos by their ids. An id is only looked up, so it can lead to no other file.
type Album map[string]files.Member

func (a Album) has(id string) bool {
	_, found := a[id]
	return found
}

// Gaps lists the ids whose pictures a page should have shown, and could not.
type Gaps struct {
	// Missing are not in their folder, or cannot be read there.
	Missing []string
	// Refused came with a thumbnail that is no small JPEG.
	Refused []string
}

// photo is a picture that a page holds once, however often it shows it.
type photo struct {
	Number int
	// Thumbnail stays empty until the gallery is rendered, and afterwards if none could be made.
	thumbnail.Thumbnail
	// fileBytes is 0 unless the thumbnail was made from the file.
	fileBytes int

	id   string
	file *files.Member // or nil
	sent thumbnail.Thumbnail
}

func (p *photo) IsShown() bool { return p != nil && len(p.JPEG) > 0 }

// HasSize reports whether the photo is shown, and the size of its original is known.
func (p *photo) HasSize() bool { return p.IsShown() && p.Width > 0 && p.Height > 0 }

// Kilobytes is the size of the photo's file, rounded up, or 0 if it is not known.
func (p *photo) Kilobytes() int { return (p.fileBytes + 999) / 1000 }

func (p *photo) URL() template.URL {
	return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(p.JPEG))
}

// shrink prefers the file to the thumbnail that was sent. A bad one leaves a gap, and stops nothing.
func (p *photo) shrink() (*photo, error) {
	if p.file != nil {
		data, err := p.file.Read(thumbnail.MaxPhotoBytes)
		if err == nil {
			p.Thumbnail, _ = thumbnail.Make(data)
		}
		if p.IsShown() {
			p.fileBytes = len(data)
			return p, nil
		}
	}
	p.Thumbnail, _ = p.sent.Sanitised()
	return p, nil
}

// gallery gathers the photos of a page.
type gallery struct {
	photos []*photo
	known  map[photoKey]*photo
	gaps   Gaps
}

// photoKey is a file's path, or else the whole of a thumbnail that was sent, with the names that came with it.
type photoKey struct {
	path, publisher, id, jpeg string
	width, height             int32
}

func newGallery() *gallery { return &gallery{known: map[photoKey]*photo{}} }

// add gives a match's photo from the first album that has it, or else the thumbnail that came with it, or nil.
func (g *gallery) add(m Match, albums ...Album) *photo {
	p := &photo{Number: len(g.photos) + 1, id: m.ID, sent: m.Thumbnail}
	var key photoKey
	switch i := slices.IndexFunc(albums, func(album Album) bool { return album.has(m.ID) }); {
	case i >= 0:
		file := albums[i][m.ID]
		p.file = &file
		key = photoKey{path: file.Path}
	case len(p.sent.JPEG) > 0:
		key = photoKey{"", m.Publisher, m.ID, string(p.sent.JPEG), p.sent.Width, p.sent.Height}
	case slices.ContainsFunc(albums, func(album Album) bool { return album != nil }):
		g.gaps.Missing = append(g.gaps.Missing, m.ID)
		return nil
	default:
		return nil
	}
	if g.known[key] == nil {
		g.known[key] = p
		g.photos = append(g.photos, p)
	}
	return g.known[key]
}

// render makes the thumbnails on all cores, and gives the photos that have one.
func (g *gallery) render(progress func(done int)) (shown []*photo, gaps Gaps, err error) {
	gaps = g.gaps
	for p, err := range parallel.Map(parallel.Items(g.photos), 8*parallel.Workers(), (*photo).shrink) {
		switch {
		case err != nil:
			return nil, Gaps{}, err
		case p.IsShown():
			shown = append(shown, p)
		case p.file != nil:
			gaps.Missing = append(gaps.Missing, p.id)
		default:
			gaps.Refused = append(gaps.Refused, p.id)
		}
		progress(p.Number)
	}
	return shown, Gaps{distinct(gaps.Missing), distinct(gaps.Refused)}, nil
}

func distinct(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }
