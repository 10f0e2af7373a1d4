package ingest

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"

	"gossipdex/internal/batch"
	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

// maxColumns bounds the width of a text table.
const maxColumns = 1 << 18

// sheet is the cells of a chunk, not yet typed. An empty cell has no value.
type sheet struct {
	names   []string
	columns [][]string
	lines   []int
	// integers holds, row after row, the cells of the columns marked in isInteger, in place of their text.
	integers  []uint32
	isInteger []bool
}

// textFile is a CSV or JSON Lines file. It is read twice: first to learn each column's type from
// all its cells, so that no late row can surprise a later stage, and then to build the batches.
type textFile struct {
	name string
	open func() (io.Reader, error)
	// csv is nil for JSON Lines.
	csv      *csvLayout
	profiles []*profile
	// knownText has the names of the columns in which some chunk found text. Later ones skip the slow test for floats.
	knownText sync.Map
}

func readText(name string, open func() (io.Reader, error), options Options) (table.Table, error) {
	f := &textFile{name: name, open: open}
	if err := f.sniff(options); err != nil {
		return table.Table{}, files.WithPath(name, err)
	}
	if err := f.observe(); err != nil {
		return table.Table{}, files.WithPath(name, err)
	}
	if f.csv != nil && f.csv.hasNoHeader && len(f.profiles) > 1 && options.IDColumn == "" && options.Columns == nil {
		if err := checkFirstColumn(f.profiles[0]); err != nil {
			return table.Table{}, files.WithPath(name, err)
		}
	}
	f.profiles = slices.DeleteFunc(f.profiles, (*profile).isPadding)
	id := idName(batch.Map(f.profiles, func(p *profile) string { return p.name }), options)
	for _, p := range f.profiles {
		if p.name == id && p.types&^typeInteger != 0 {
			p.types = typeText // an id is a whole number or a name
		}
	}
	markBytes(f.profiles, id)
	meta := table.Meta{Numerals: findNumerals(f.profiles, id)}
	return table.Table{Name: name, Meta: meta, Schema: f.batch(sheet{}), Batches: f.batches}, nil
}

func (f *textFile) chunks() iter.Seq2[chunk, error] {
	in, err := f.open()
	if err != nil {
		return func(yield func(chunk, error) bool) { yield(chunk{}, err) }
	}
	return chunks(decodeText(in), f.csv)
}

func (f *textFile) split(c chunk) (sheet, error) {
	if f.csv == nil {
		return splitJSONLines(c)
	}
	return f.csv.split(c)
}

// ErrEmpty says that a file holds not even the names of columns.
var ErrEmpty = errors.New("it is empty")

// sniff sets csv, unless the file is JSON Lines.
func (f *textFile) sniff(options Options) error {
	for first, err := range f.chunks() {
		head := strings.TrimSpace(first.text)
		switch {
		case err != nil:
			return err
		case strings.HasPrefix(head, "{"):
			return nil
		case strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(head, "[")), "{"):
			return errors.New("it is one JSON array, not JSON Lines with an object a line (jq -c '.[]' converts it)")
		}
		if _, second, _ := strings.Cut(head, "\n"); strings.HasPrefix(second, `{"`) && head[0] != '[' && options.Separator == 0 {
			return nil // whose first line is damaged
		}
		layout, err := sniffCSV(first, options)
		f.csv = &layout
		return err
	}
	return ErrEmpty
}

// observe is the first pass.
func (f *textFile) observe() error {
	byName := map[string]*profile{}
	for profiles, err := range parallel.Map(f.chunks(), parallel.Workers(), f.observeChunk) {
		if err != nil {
			return err
		}
		for _, p := range profiles {
			if known := byName[p.name]; known != nil {
				known.merge(p)
			} else {
				byName[p.name] = p
				f.profiles = append(f.profiles, p)
			}
		}
		if len(f.profiles) > maxColumns {
			return errTooWide
		}
	}
	return nil
}

func (f *textFile) observeChunk(c chunk) ([]*profile, error) {
	s, err := f.split(c)
	defer s.release()
	bits := s.integerBits()
	profiles := make([]*profile, len(s.names))
	for i, name := range s.names {
		profiles[i] = newProfile(name, f.csv == nil)
		if _, isText := f.knownText.Load(name); isText {
			profiles[i].types = typeText
		}
		if s.holdsIntegers(i) {
			profiles[i].observeIntegers(len(s.lines), int64(bits[i]))
		}
		for _, cell := range s.columns[i] {
			profiles[i].observe(cell)
		}
		if f.csv != nil && profiles[i].types&typeText != 0 {
			f.knownText.LoadOrStore(name, nil)
		}
	}
	return profiles, err
}

// batches is the second pass.
func (f *textFile) batches(yield func(table.Batch, error) bool) {
	build := func(c chunk) (table.Batch, error) {
		s, err := f.split(c)
		defer s.release()
		return f.batch(s), err
	}
	for b, err := range parallel.Map(f.chunks(), parallel.Workers(), build) {
		if (err != nil || b.Rows() > 0) && !yield(b, files.WithPath(f.name, err)) {
			return
		}
	}
}

func (f *textFile) batch(s sheet) table.Batch {
	profiles := f.profiles
	places := make(map[string]int, len(s.names))
	for i, name := range s.names {
		places[name] = i
	}
	columns := make([]table.Column, len(profiles))
	var narrow, wide, narrowPlaces, widePlaces []int
	for i, p := range profiles {
		switch place, present := places[p.name]; {
		case !present:
			columns[i] = p.build(make([]string, len(s.lines)))
		case s.holdsIntegers(place) && p.isBytes:
			narrow = append(narrow, i)
			narrowPlaces = append(narrowPlaces, place)
		case s.holdsIntegers(place) && p.types == typeInteger:
			wide = append(wide, i)
			widePlaces = append(widePlaces, place)
		default:
			columns[i] = p.build(s.cells(place))
		}
	}
	for j, values := range integerColumns[uint8](s, narrowPlaces) {
		columns[narrow[j]] = table.NewNumbers(profiles[narrow[j]].name, values)
	}
	for j, values := range integerColumns[int64](s, widePlaces) {
		columns[wide[j]] = table.NewNumbers(profiles[wide[j]].name, values)
	}
	return table.NewBatch(columns...).From(table.Origin{File: f.name, Lines: s.lines})
}
