// Package duplicates lists the image files that are copies of one another, in one folder or across two.
//
// Read sketches each distinct picture once. Pairs joins the files of identical and of matching pictures (pairs.go), and
// groups them (groups.go).
package duplicates

import (
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"slices"

	"gossipdex/internal/copies"
	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/internal/spill"
	"gossipdex/internal/stage/extract"
	"gossipdex/pkg/picture"
	"gossipdex/pkg/vec"
)

// thumbnailBudget is given to a spill.Store, which then holds about 10,000 thumbnails in memory and the rest on disk.
const thumbnailBudget = 512 << 20

type checksum [sha256.Size]byte

// file is an image file that could be read.
type file struct {
	id string
	// folder is 0 or 1.
	folder int
	isLink bool
	bytes  int
	*content
}

// content is what identical files have in common.
type content struct {
	fileSum checksum
	// source is the first of those files.
	source files.Member
	pixels int
	isGrey bool
	// picture is the number of its sketch, which files that differ only in metadata or format share too.
	picture int
	// err is why it has none.
	err error
}

// Collection is the pictures of one folder or two.
type Collection struct {
	folders  []Folder
	files    []*file
	sketches []copies.Sketch
}

// job is a file on its way to its sketch.
type job struct {
	file
	path string
	// data is nil if the content has been seen before, or cannot be read.
	data   []byte
	sketch *copies.Sketch
	// lookSum is the same for pictures that cannot be told apart when shrunk.
	lookSum checksum
}

// reader builds a Collection.
type reader struct {
	Collection
	contents map[checksum]*content
	// looks has the number of the sketch for each lookSum, and lookalikes the contents that gave each sketch.
	looks      map[checksum]int
	lookalikes [][]*content
	thumbnails *spill.Store
	// sketchers holds one for each core.
	sketchers chan *copies.Sketcher
	log       extract.Logger
	progress  func(done int)
}

// Read sketches the folders' pictures on all cores. It warns of files that cannot be read, and fails if a folder has no others.
func Read(folders []Folder, log extract.Logger, progress func(done int)) (*Collection, error) {
	r := &reader{
		Collection: Collection{folders: folders}, contents: map[checksum]*content{}, looks: map[checksum]int{},
		thumbnails: spill.NewStore(thumbnailBudget), sketchers: make(chan *copies.Sketcher, parallel.Workers()),
		log: log, progress: progress,
	}
	for range cap(r.sketchers) {
		sketcher, err := copies.NewSketcher()
		if err != nil {
			return nil, err
		}
		r.sketchers <- sketcher
	}
	if err := r.readFolders(); err != nil {
		return nil, err
	}
	r.separateLookalikes()
	collection := r.Collection // a copy, which lets the rest go
	return &collection, nil
}

func (r *reader) readFolders() error {
	finders := make([]*extract.Finder, len(r.folders))
	var all []route
	for i, folder := range r.folders {
		finders[i] = &extract.Finder{Paths: []string{folder.Path}}
		routes, err := folder.routes(finders[i], i)
		if err != nil {
			return err
		}
		all = append(all, routes...)
	}
	routes := distinct(all)
	if repeats := len(all) - len(routes); repeats > 0 {
		r.log.Notef("passed over %d paths that lead to a file a second time", repeats)
	}
	for i, finder := range finders {
		if err := r.readFolder(finder, r.load(routes, i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readFolder(finder *extract.Finder, jobs iter.Seq2[job, error]) error {
	skipped := 0
	for j, err := range parallel.Map(jobs, 8*parallel.Workers(), r.describe) {
		if err != nil {
			return err
		}
		if j.err != nil {
			skipped++
			r.log.Warnf("skipped %v", files.WithPath(j.path, j.err))
			continue
		}
		if err := r.add(j); err != nil {
			return err
		}
		r.progress(len(r.files))
	}
	return finder.Summarise(r.log, skipped)
}

// load reads a folder's files in turn, and passes on the bytes of only the first of identical ones.
func (r *reader) load(routes []route, folder int) iter.Seq2[job, error] {
	return func(yield func(job, error) bool) {
		for _, image := range routes {
			if image.folder == folder && !yield(r.open(image), nil) {
				return
			}
		}
	}
}

func (r *reader) open(image route) job {
	data, err := image.Read(extract.MaxFileBytes)
	j := job{path: image.Path, file: file{
		id: image.ID, folder: image.folder, isLink: isLink(image.Path), bytes: len(data), content: &content{source: image.Member, err: err},
	}}
	if err != nil {
		return j
	}
	j.fileSum = sha256.Sum256(data)
	if seen := r.contents[j.fileSum]; seen != nil {
		j.content = seen
		return j
	}
	r.contents[j.fileSum] = j.content
	j.data = data
	return j
}

// describe keeps a file's error in its content, so that the others can go on. Calls overlap.
func (r *reader) describe(j job) (job, error) {
	if j.data == nil {
		return j, nil
	}
	gray, palette, err := picture.DecodeWithPalette(j.data, copies.Side)
	mayHoldMore := picture.MayHoldMore(j.data)
	j.data, j.err = nil, err
	if err != nil {
		return j, nil //nolint:nilerr // it is reported in its turn
	}
	j.pixels = gray.OriginalWidth * gray.OriginalHeight
	j.isGrey = palette.IsGrey()
	// Only their files can show pictures identical that are blank, or the first of several.
	j.lookSum = j.fileSum
	if !mayHoldMore && slices.Min(gray.Pix) != slices.Max(gray.Pix) {
		size := uint64(gray.OriginalWidth)<<32 | uint64(gray.OriginalHeight)
		j.lookSum = sha256.Sum256(binary.BigEndian.AppendUint64(slices.Concat(gray.Pix, palette[:]), size))
	}
	sketcher := <-r.sketchers
	j.sketch = new(sketcher.Sketch(gray))
	r.sketchers <- sketcher
	return j, nil
}

func (r *reader) add(j job) error {
	r.files = append(r.files, new(j.file))
	if j.sketch == nil {
		return nil
	}
	if seen, ok := r.looks[j.lookSum]; ok {
		j.picture = seen
		r.lookalikes[seen] = append(r.lookalikes[seen], j.content)
		return nil
	}
	j.picture = len(r.sketches)
	r.looks[j.lookSum] = j.picture
	r.lookalikes = append(r.lookalikes, []*content{j.content})
	thumbnail := vec.Blocks{{Dim: 1, Bytes: j.sketch.Thumbnail.Pix}}
	err := r.thumbnails.Keep(thumbnail)
	j.sketch.Thumbnail.Pix = thumbnail[0].Bytes
	r.sketches = append(r.sketches, *j.sketch)
	return err
}
