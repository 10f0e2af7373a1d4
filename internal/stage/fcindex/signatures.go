package fcindex

import (
	"cmp"
	"fmt"

	"gossipdex/internal/collection"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Space is what signatures share if they can be compared, cells and all.
type Space struct {
	Dim   int              `json:"dim"`
	Model string           `json:"model"` // their fingerprint, if they have one
	Cells collection.Cells `json:"cells"`
}

// String is the space's name on the network.
func (s Space) String() string { return fmt.Sprint(s.Dim, "/", s.Model, "/", s.Cells.Fingerprint) }

// WithoutSignatures is some rows less the columns that were read as their signatures in the space.
func (s Space) WithoutSignatures(rows table.Batch) table.Batch {
	if s.Dim == 0 {
		return rows
	}
	return rows.Without(table.Vector, collection.CellsColumn)
}

// Signatures is the vectors and cells of a table's rows. A row without cells has no signature.
type Signatures struct {
	Space   Space // Dim is 0 if no row has one
	cells   [][]uint32
	vectors vec.Matrix
	places  []int // of each row's vector
}

// HasSignatures reports whether a table has the columns of signatures with cells.
func HasSignatures(t table.Table) bool {
	return t.Schema.Has(table.Vector) && t.Schema.Has(collection.CellsColumn)
}

// RequireSignatures refuses a table of queries unless it HasSignatures.
func RequireSignatures(t table.Table) error {
	if HasSignatures(t) {
		return nil
	}
	return t.Errorf("an index is searched by %s and %s, which it lacks (encode keywords gives those)", table.Vector, collection.CellsColumn)
}

// ReadSignatures reads the signatures of all a table's rows: none, unless it HasSignatures.
func ReadSignatures(t table.Table, rows table.Batch) (s Signatures, err error) {
	if !HasSignatures(t) {
		return Signatures{}, nil
	}
	var cellsErr error
	s.Space.Model = t.Meta.Space.Fingerprint
	s.Space.Cells, err = collection.CellsOf(t)
	s.cells, cellsErr = table.NumberLists[uint32](rows.Column(collection.CellsColumn))
	if err := cmp.Or(err, cellsErr); err != nil {
		return Signatures{}, err
	}
	var signed []int
	s.places = make([]int, rows.Rows())
	for row := range s.places {
		if s.has(row) {
			s.places[row] = len(signed)
			signed = append(signed, row)
		}
	}
	// The others' vectors may be null. Without any such, the column need not be copied.
	vectors := rows.Column(table.Vector)
	if len(signed) < rows.Rows() {
		vectors = vectors.Take(signed)
	}
	var layout ingest.VectorLayout
	s.vectors, err = layout.Vectors(vectors)
	if err != nil {
		return Signatures{}, err
	}
	if metric, _ := t.Metric(""); metric == search.L2 && layout.Blurred(0) >= 0 {
		if err := layout.CheckPrecision(neighbourSquare(s.vectors)); err != nil {
			return Signatures{}, t.Errorf("%w", err)
		}
	}
	s.vectors = s.vectors.Narrowed()
	s.Space.Dim = s.vectors.Dim
	return s, nil
}

// neighbourSquare estimates, from the first vectors, the mean squared distance to the nearest other.
func neighbourSquare(vectors ...vec.Matrix) float64 {
	const sampleRows = 64
	isSelf := func(query, row int) bool { return query == row }
	scanner := search.NewScanner(vectors[0].Slice(0, min(sampleRows, vectors[0].Rows())), search.Options{Metric: search.L2, Top: 1, Skip: isSelf})
	for _, block := range vectors {
		scanner.Add(block)
	}
	return search.MeanSquare(scanner.Matches())
}

func (s Signatures) has(row int) bool { return row < len(s.cells) && len(s.cells[row]) > 0 }

// Of is a row's signature on a network whose signatures lie in a space, or nil.
func (s Signatures) Of(row int, space Space) *freecore.Signature {
	if !s.has(row) {
		return nil
	}
	return &freecore.Signature{Space: space.String(), Cells: s.cells[row], Vector: s.vectors.Slice(s.places[row], s.places[row]+1)}
}

// AcceptSignatures returns an error unless those of a table can be compared with the index's.
func (x *Index) AcceptSignatures(t table.Table, theirs Space) error {
	mine := x.Space
	if mine.Dim == 0 {
		return x.File.Errorf("it holds no signatures: it was built from a table without %s and %s", table.Vector, collection.CellsColumn)
	}
	if err := x.File.VectorType(mine.Dim).Accept(t.VectorType(theirs.Dim)); err != nil {
		return err
	}
	if theirs.Cells.Fingerprint != "" && mine.Cells.Fingerprint != "" && theirs.Cells != mine.Cells {
		return t.Errorf("its cells are those of the codebook %s, but %s has those of %s", theirs.Cells.Fingerprint, x.File.Name, mine.Cells.Fingerprint)
	}
	return nil
}
