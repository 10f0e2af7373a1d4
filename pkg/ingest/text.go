package ingest

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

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

// dialect is how one text format is cut into cells.
type dialect struct {
	split func(chunk) (sheet, error)
	// json says that cells are JSON values rather than bare text.
	json bool
}

// textFile is a CSV or JSON Lines file. It is read twice: first to learn each column's type from
// all its cells, so that no late row can surprise a later stage, and then to build the batches.
type textFile struct {
	name string
	open func() (io.Reader, error)
	dialect
}

func readText(name string, open func() (io.Reader, error), options Options) (table.Table, error) {
	f := textFile{name: name, open: open}
	var err error
	f.dialect, err = f.sniff(options)
	if err != nil {
		return table.Table{}, files.WithPath(name, err)
	}
	profiles, err := f.inferTypes(options)
	if err != nil {
		return table.Table{}, files.WithPath(name, err)
	}
	return table.Table{
		Name:    name,
		Schema:  f.batch(sheet{}, profiles),
		Batches: f.batches(profiles),
	}, nil
}

func (f textFile) chunks() iter.Seq2[chunk, error] {
	in, err := f.open()
	if err != nil {
		return func(yield func(chunk, error) bool) { yield(chunk{}, err) }
	}
	return chunks(decodeText(in), !f.json)
}

func (f textFile) sniff(options Options) (dialect, error) {
	in, err := f.open()
	if err != nil {
		return dialect{}, err
	}
	head, _ := decodeText(in).Peek(4096) // an error comes back at the next read
	head = bytes.TrimSpace(head)
	_, second, _ := bytes.Cut(head, []byte("\n"))
	switch {
	case bytes.HasPrefix(head, []byte("{")) || bytes.HasPrefix(second, []byte(`{"`)) && head[0] != '[':
		return dialect{split: splitJSONLines, json: true}, nil
	case bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(head, []byte("["))), []byte("{")):
		return dialect{}, errors.New("it is one JSON array, not JSON Lines with an object a line (jq -c '.[]' converts it)")
	}
	for first, err := range f.chunks() {
		if err != nil {
			return dialect{}, err
		}
		layout, err := sniffCSV(first, options.Header)
		return dialect{split: layout.split}, err
	}
	return dialect{}, errNoRows
}

var errNoRows = errors.New("it is empty")

// inferTypes is the first pass.
func (f textFile) inferTypes(options Options) ([]*profile, error) {
	var all []*profile
	byName := map[string]*profile{}
	observe := func(c chunk) ([]*profile, error) {
		s, err := f.split(c)
		profiles := make([]*profile, len(s.names))
		defer s.release()
		bits := s.integerBits()
		for i, name := range s.names {
			profiles[i] = newProfile(name, f.json, options)
			if s.holdsIntegers(i) {
				profiles[i].observeIntegers(s.integers[i], bits[i], s.lines)
			} else {
				profiles[i].observe(s.columns[i], s.lines)
			}
		}
		return profiles, err
	}
	for profiles, err := range parallel.Map(f.chunks(), parallel.Workers(), observe) {
		if err != nil {
			return nil, err
		}
		for _, p := range profiles {
			if known := byName[p.name]; known != nil {
				known.merge(p)
			} else {
				byName[p.name] = p
				all = append(all, p)
			}
		}
		if len(all) > maxColumns {
			return nil, errTooWide
		}
	}
	chooseTypes(all, f.name)
	return slices.DeleteFunc(all, (*profile).isPadding), nil
}

func (f textFile) batches(profiles []*profile) iter.Seq2[table.Batch, error] {
	return func(yield func(table.Batch, error) bool) {
		build := func(c chunk) (table.Batch, error) {
			s, err := f.split(c)
			defer s.release()
			return f.batch(s, profiles), err
		}
		for batch, err := range parallel.Map(f.chunks(), parallel.Workers(), build) {
			if (err != nil || batch.Rows() > 0) && !yield(batch, files.WithPath(f.name, err)) {
				return
			}
		}
	}
}

func (f textFile) batch(s sheet, profiles []*profile) table.Batch {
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
		case s.holdsIntegers(place) && p.valueType == typeByte:
			narrow = append(narrow, i)
			narrowPlaces = append(narrowPlaces, place)
		case s.holdsIntegers(place) && p.valueType == typeInteger:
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
