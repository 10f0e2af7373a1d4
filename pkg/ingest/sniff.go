package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// sampleSize is how many records decide the layout.
const sampleSize = 100

// sample is the first records of a file, as one separator cuts them.
type sample struct {
	separator byte
	// titles stand above the records of the table.
	titles, records []record
	// width is the commonest number of fields.
	width int
	// err is what stopped the reading early, if anything.
	err error
}

func takeSample(c chunk, separator byte, header Header) sample {
	s := sample{separator: separator}
	widths := map[int]int{}
	for r, err := range (csvLayout{separator: separator, id: -1}).records(c) {
		s.err = err
		if err != nil || len(s.records) == sampleSize {
			break
		}
		r.fields = slices.Clone(r.fields)
		s.records = append(s.records, r)
		width := len(r.fields)
		widths[width]++
		if cmp.Or(widths[width]-widths[s.width], width-s.width) > 0 {
			s.width = width
		}
	}
	titles := s.countTitles(header)
	s.titles, s.records = s.records[:titles], s.records[titles:]
	return s
}

// line is where the table starts.
func (s sample) line() int { return s.records[0].line }

// beatsOthers reports whether any other separator in the first record must belong to its cells. That
// holds beside a tab, and for decimal commas between semicolons.
func (s sample) beatsOthers() bool {
	first := s.records[0]
	return s.separator == '\t' || s.separator == ';' && first.isNumeric() && len(first.numbers()) > 1
}

// isEven reports whether all records have as many fields as the first.
func (s sample) isEven() bool {
	isBroken := s.err != nil && !errors.Is(s.err, errOpenQuote) // the sample may end within quotes
	return !isBroken && !slices.ContainsFunc(s.records, func(r record) bool { return !r.fits(len(s.records[0].fields)) })
}

// isNumeric reports whether a record is numbers, but for perhaps one name.
func (r record) isNumeric() bool { return len(r.numbers()) >= max(1, len(r.fields)-1) }

// chooseSeparator returns the sample of the only separator that makes a table of the first rows.
func chooseSeparator(c chunk, header Header) (sample, error) {
	var candidates []sample
	for _, separator := range []byte("\t;,|") {
		if s := takeSample(c, separator, header); s.width > 1 && len(s.records[0].fields) > 1 {
			candidates = append(candidates, s)
		}
	}
	if len(candidates) == 0 {
		return singleOrBlanks(c, header)
	}
	if first := candidates[0]; first.beatsOthers() {
		candidates = slices.DeleteFunc(candidates, func(s sample) bool { return s.separator != first.separator && s.line() == first.line() })
	}
	slices.SortStableFunc(candidates, func(a, b sample) int { return a.line() - b.line() })
	first := candidates[0]
	even := slices.DeleteFunc(candidates, func(s sample) bool { return !s.isEven() })
	switch {
	case len(even) == 0:
		return first, nil // whose reading tells which row is wrong
	case len(even) > 1 && even[0].line() == even[1].line():
		return sample{}, errTwoSeparators(even[0].separator, even[1].separator)
	}
	return even[0], nil
}

// singleOrBlanks tells numbers between blanks from one column of text.
func singleOrBlanks(c chunk, header Header) (sample, error) {
	s := takeSample(c, blanks, header)
	if len(s.records) > 0 && len(s.records[0].fields) > 1 {
		rows := s.records[min(1, len(s.records)-1):]
		if !slices.ContainsFunc(rows, func(r record) bool { return !r.isNumeric() }) && s.doubtfulTitle() == 0 {
			return s, nil
		}
		if slices.ContainsFunc(s.records, record.isNumeric) {
			return sample{}, errTwoSeparators(blanks, ',')
		}
	}
	s = takeSample(c, ',', header)
	if len(s.records) > 0 && isKnownName(s.records[0].fields[0]) {
		return takeSample(c, '\t', header), nil // under such a header, commas are part of the cells
	}
	return s, nil
}

func errTwoSeparators(a, b byte) error {
	return fmt.Errorf("its fields could be separated by %q or by %q; say which with --separator", a, b)
}

// sniffCSV finds the separator, the titles above the table, and the header.
func sniffCSV(c chunk, options Options) (_ csvLayout, err error) {
	separator := options.Separator
	if line, rest, _ := strings.Cut(c.text, "\n"); strings.HasPrefix(line, "sep=") && len(strings.TrimRight(line, "\r")) == len("sep=;") {
		separator = cmp.Or(separator, line[len("sep=")]) // as Excel has it
		c = chunk{rest, c.firstLine + 1}
	}
	var s sample
	if separator != 0 {
		s = takeSample(c, separator, options.Header)
	} else {
		s, err = chooseSeparator(c, options.Header)
	}
	switch {
	case err != nil:
		return csvLayout{}, err
	case len(s.records) == 0:
		return csvLayout{}, cmp.Or(s.err, ErrEmpty)
	case len(s.records[0].fields) > maxColumns:
		return csvLayout{}, errTooWide
	case s.doubtfulTitle() > 0 && separator == 0 && len(s.titles[0].fields) == 1 && len(s.records[0].numbers()) == s.width:
		return csvLayout{}, fmt.Errorf("line %d: it could be a title, or the header of one column; remove it, or give --separator tab", s.doubtfulTitle())
	}
	header := options.Header
	if header != HeaderYes && header != HeaderNo {
		header, err = s.findHeader()
		if err != nil {
			return csvLayout{}, err
		}
	}
	first := s.records[0]
	l := csvLayout{separator: s.separator, names: inventNames(first.fields, options), firstLine: first.line, hasNoHeader: header == HeaderNo}
	if header == HeaderYes {
		l.firstLine = first.nextLine
		l.names, err = cleanNames(first)
	}
	l.id = slices.Index(l.names, idName(l.names, options))
	return l, err
}
