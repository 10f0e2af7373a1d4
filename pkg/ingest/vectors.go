package ingest

import (
	"errors"
	"fmt"
	"strings"

	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// VectorLayout says where a table keeps its vectors.
type VectorLayout struct {
	// Columns is the one column of lists, or the column of each coordinate.
	Columns []string
	// IsBags says that each row holds any number of vectors.
	IsBags bool
	// IsWide says that each coordinate has its own column, or is made of some by a recipe.
	IsWide bool
	Space  table.Space
	// Narrowing holds the origin that Read takes off the vectors. FindVectors leaves none.
	table.Narrowing
	// dim is 0 until the schema or a row tells it.
	dim      int
	totals   totalsCheck
	numerals table.Numerals
	// isIDChosen says that a flag named the column of ids.
	isIDChosen bool
	aside      asideCheck
	// raw and encoder are nil unless the vectors are made by a recipe.
	raw     *RawLayout
	encoder *prepare.Encoder
	// noteUnseen, if not nil, is told of the columns whose first rows mostly have none of their categories.
	noteUnseen func(remark string)
}

// Vectors is the vectors of one batch: row i holds those from Offsets[i] up to Offsets[i+1].
type Vectors struct {
	vec.Matrix
	Offsets []int
	// Cells are those that a recipe made the vectors of. Only Read sets them.
	Cells prepare.Rows
}

// Of returns the vectors of one row.
func (v Vectors) Of(row int) vec.Matrix { return v.Slice(v.Offsets[row], v.Offsets[row+1]) }

// Part returns the vectors of the rows from lo up to hi.
func (v Vectors) Part(lo, hi int) Vectors {
	offsets := make([]int, hi-lo+1)
	for i := range offsets {
		offsets[i] = v.Offsets[lo+i] - v.Offsets[lo]
	}
	return Vectors{Matrix: v.Slice(v.Offsets[lo], v.Offsets[hi]), Offsets: offsets}
}

// Type describes the vectors of t, for a model or an index to accept or refuse.
func (l *VectorLayout) Type(t table.Table) table.VectorType {
	return table.VectorType{Name: t.Name, Dim: l.dim, Space: l.Space}
}

// CheckPrecision returns an error if the vectors read so far lost differences that matter beside a
// mean squared distance between them.
func (l *VectorLayout) CheckPrecision(meanSquare float64) error {
	j := l.Blurred(meanSquare)
	if j < 0 {
		return nil
	}
	name := fmt.Sprintf("coordinate %d", j+1)
	if l.IsWide {
		name = fmt.Sprintf("column %q", l.Columns[j])
	}
	return fmt.Errorf("%s needs more than seven digits to tell its values apart; take off what they have in common, or scale it down", name)
}

// FindVectors works out which columns hold t's bags or vectors.
func FindVectors(t table.Table, options Options) (*VectorLayout, error) {
	if recipe := options.Recipe; recipe != nil && t.Meta.Space.Fingerprint != recipe.Fingerprint() {
		raw, err := findFieldsOf(t, options, recipe)
		if err != nil {
			return nil, err
		}
		layout := raw.Following(recipe)
		layout.noteUnseen = func(remark string) { options.note("%s: %s", t.Name, remark) }
		return layout, nil
	}
	layout := &VectorLayout{Space: t.Meta.Space, numerals: t.Meta.Numerals, isIDChosen: options.IDColumn != ""}
	var err error
	layout.Columns, layout.IsWide, err = chooseColumns(t, options)
	if err != nil {
		return nil, err
	}
	if len(layout.Columns) == 0 {
		return nil, t.WrongKind(wantedVectors, noNumbers)
	}
	if layout.IsWide {
		layout.Space = table.Space{}
		if options.Columns == nil {
			layout.aside = textAside(t, layout.Columns, options)
		}
		if !strings.HasPrefix(layout.Columns[0], inventedPrefix) {
			layout.Space.Columns = layout.Columns
		}
	} else {
		layout.IsBags = holdsBags(t, layout.Columns[0])
	}
	_, err = layout.Read(t.Schema)
	return layout, err
}

// Following gives the layout of the vectors that a recipe makes of these cells.
func (l *RawLayout) Following(recipe *prepare.Recipe) *VectorLayout {
	space := table.Space{Fingerprint: recipe.Fingerprint()}
	return &VectorLayout{Columns: l.Columns, IsWide: true, Space: space, dim: recipe.Dim(), raw: l, encoder: prepare.NewEncoder(recipe)}
}

// Recipe is the one that makes the vectors, or nil.
func (l *VectorLayout) Recipe() *prepare.Recipe {
	if l.encoder == nil {
		return nil
	}
	return l.encoder.Recipe
}

// Dim is the dimension of the vectors, or 0 if neither the schema nor a row read so far tells it.
func (l *VectorLayout) Dim() int { return l.dim }

// Read returns a batch's vectors. Calls must not overlap.
func (l *VectorLayout) Read(b table.Batch) (v Vectors, err error) {
	if err := l.aside.check(b); err != nil {
		return Vectors{}, err
	}
	b, err = l.parseNumerals(b)
	if err != nil {
		return Vectors{}, err
	}
	first := b.Column(l.Columns[0])
	switch {
	case l.encoder != nil:
		v, err = l.prepare(b)
	case l.IsBags:
		v.Matrix, v.Offsets, err = l.Bags(first)
	case l.IsWide:
		v.Matrix, err = l.gather(b)
	default:
		v.Matrix, err = l.Vectors(first)
	}
	if err != nil {
		return Vectors{}, err
	}
	if l.dim == 0 {
		l.dim = v.Dim
	}
	if v.Dim != 0 && v.Dim != l.dim {
		return Vectors{}, first.Errorf(0, "has vectors of dimension %d after vectors of dimension %d", v.Dim, l.dim)
	}
	v.Dim = l.dim
	if !l.IsBags {
		v.Offsets = make([]int, b.Rows()+1)
		for i := range v.Offsets {
			v.Offsets[i] = i
		}
	}
	return v, nil
}

func (l *VectorLayout) gather(b table.Batch) (vec.Matrix, error) {
	m, err := l.Gather(b.Select(l.Columns...))
	if errors.Is(err, table.ErrNoValue) {
		return m, fmt.Errorf("%w; %s", err, prepare.MissingAdvice)
	} else if err != nil {
		return m, err
	}
	return m, l.totals.check(b, func(row int) float64 {
		if m.IsBytes() {
			return float64(m.Bytes[row*m.Dim])
		}
		return float64(m.Floats[row*m.Dim])
	})
}

func (l *VectorLayout) prepare(b table.Batch) (Vectors, error) {
	rows, err := l.raw.Read(b)
	if err == nil {
		err = FaultIn(b, l.encoder.Check(rows))
	}
	if err != nil {
		return Vectors{}, err
	}
	if l.noteUnseen != nil && b.Rows() > 0 {
		for name, share := range l.encoder.Unseen(0.5, rows) {
			l.noteUnseen(fmt.Sprintf("in %q, %.0f%% of the first rows have values that the model has not seen, which count as no category", name, 100*share))
		}
		l.noteUnseen = nil
	}
	return Vectors{Matrix: l.encoder.Apply(rows).Recentred(nil, l.Origin), Cells: rows}, nil
}
