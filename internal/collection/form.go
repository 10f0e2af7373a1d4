package collection

import (
	"cmp"
	"fmt"

	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// Form is all that decides whether signatures can be compared.
type Form struct {
	table.VectorType
	IsSparse bool
	Format   search.SparseFormat
}

// Form is that of its signatures.
func (c *Collection) Form() Form {
	form := Form{VectorType: c.Table.VectorType(c.Dim), IsSparse: c.Sparse != nil}
	if form.IsSparse {
		form.Format = c.Sparse.Format()
	}
	return form
}

// family says how the signatures are stored, for messages.
func (f Form) family() string {
	switch {
	case !f.IsSparse:
		return "dense signatures"
	case f.Format.Compact:
		return "compact signatures"
	case f.Format.Binary:
		return "binary sparse signatures"
	default:
		return string(KindSparse)
	}
}

// CheckSearchable returns an error for signatures that are good only as queries.
func (f Form) CheckSearchable() error {
	if f.Format == search.CompactQuery {
		return fmt.Errorf("%s: it holds queries, which cannot be searched; encode the photos without --query", f.Name)
	}
	return nil
}

// Accept returns an error unless queries can be put to signatures of this form.
func (f Form) Accept(queries Form) error {
	if f.family() != queries.family() {
		return fmt.Errorf("%s: it holds %s, but %s holds %s", queries.Name, queries.family(), f.Name, f.family())
	}
	return cmp.Or(f.CheckSearchable(), f.VectorType.Accept(queries.VectorType))
}

// Verified is how many matches of queries in this form are checked by geometry, if the user asks for so many or for nil.
func (f Form) Verified(asked *int) (int, error) {
	switch {
	case asked == nil && f.Format.Compact:
		return search.DefaultVerify, nil
	case asked == nil:
		return 0, nil
	case *asked > 0 && !f.Format.Compact:
		return 0, fmt.Errorf("%s: its signatures have no positions to check (encode asmk --compact keeps those; for index.sh, delete the model)", f.Name)
	default:
		return *asked, nil
	}
}

// CheckAlike returns an error if some rows that are to join a table of sparse signatures could not be searched with them.
func CheckAlike(signatures, rows table.Table) error {
	if !IsSparse(signatures) {
		return nil
	}
	ours := Form{VectorType: signatures.VectorType(0), IsSparse: true, Format: formatOf(signatures)}
	if !IsSparse(rows) {
		return rows.WrongKind(ours.family(), "it lacks their columns")
	}
	theirs := Form{VectorType: rows.VectorType(0), IsSparse: true, Format: formatOf(rows)}
	return cmp.Or(theirs.CheckSearchable(), ours.Accept(theirs))
}
