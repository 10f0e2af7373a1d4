// Package table is the form in which data passes between stages: a stream of batches of named
// columns, with a description of what they hold. It is the only package that knows Arrow.
//
// Build columns with NewNumbers, NewStrings, NewVectors and the like, join them with NewBatch, and
// make a Table with Of. Write writes one in any of the Formats, which format.go lists; package
// ingest reads files of any format.
//
// Columns are immutable and their memory is garbage-collected, so nothing here needs releasing.
package table

import (
	"errors"
	"fmt"
	"iter"

	"gossipdex/internal/parallel"
)

// BatchBytes is the size that stages aim at for a batch: large enough to compress at full speed,
// and small enough to stay in the processor's cache.
const BatchBytes = 4 << 20

// Names of the columns that mean the same in every table.
const (
	ID       = "id"
	Node     = "node"
	Label    = "label"
	Vector   = "vector"
	Bag      = "vectors"
	Keywords = "keywords"
	Content  = "content"
	// Deleted is true where a row of changes only names a document to delete.
	Deleted = "deleted"
)

// MaxNodes bounds the size of a simulated network, and so the values of the node column.
const MaxNodes = 1_000_000

// UnnamedPrefix and its place, from 0, name a column that has no name, as in pandas.
const UnnamedPrefix = "Unnamed: "

// Table is a stream of batches that all have the columns of Schema.
type Table struct {
	// Name says where the table came from, for error messages. It is never written.
	Name string
	Meta Meta
	// Schema is a batch without rows.
	Schema Batch
	// Batches can be ranged over once. It ends after its first error.
	Batches iter.Seq2[Batch, error]
}

// Of makes a table of one or more batches that are already in memory.
func Of(meta Meta, batches ...Batch) Table {
	return Table{Meta: meta, Schema: batches[0].Take(nil), Batches: parallel.Items(batches)}
}

// Errorf makes an error that names the table.
func (t Table) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", t.Name, fmt.Errorf(format, args...))
}

// Map returns the table of f of each batch, called in order. It first calls f on the schema, to
// learn the new columns.
func (t Table) Map(f func(Batch) (Batch, error)) (Table, error) {
	schema, err := f(t.Schema)
	if err != nil {
		return Table{}, err
	}
	batches := t.Batches
	t.Schema, t.Batches = schema, func(yield func(Batch, error) bool) {
		for batch, err := range batches {
			if err == nil {
				batch, err = f(batch)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
	return t, nil
}

// Finally returns t with a check that runs after its last batch, and may still make it fail.
func (t Table) Finally(check func() error) Table {
	batches := t.Batches
	t.Batches = func(yield func(Batch, error) bool) {
		for batch, err := range batches {
			if !yield(batch, err) || err != nil {
				return
			}
		}
		if err := check(); err != nil {
			yield(Batch{}, err)
		}
	}
	return t
}

// ReadAll gathers the whole table into one batch.
func (t Table) ReadAll() (Batch, error) {
	batches := []Batch{t.Schema}
	for batch, err := range t.Batches {
		if err != nil {
			return Batch{}, err
		}
		batches = append(batches, batch)
	}
	all, err := Concat(batches)
	if err != nil {
		return Batch{}, t.Errorf("%w", err)
	}
	return all, nil
}

// Require returns an error unless the table has the columns of what, such as "documents".
func (t Table) Require(what string, columns ...string) error {
	for _, name := range columns {
		if !t.Schema.Has(name) {
			return t.WrongKind(what, fmt.Sprintf("it has no column %q", name))
		}
	}
	return nil
}

// ErrWrongKind says that a table is sound, but not what the command needs.
var ErrWrongKind = errors.New("wrong kind of table")

// WrongKind makes the error for a table that is not the wanted one. The reason is given for
// tables that do not state their kind.
func (t Table) WrongKind(wanted, reason string) error {
	if t.Meta.Kind != "" {
		return t.Errorf("%w: it holds %s, not %s", ErrWrongKind, t.Meta.Kind, wanted)
	}
	return t.Errorf("%w: it does not hold %s, as %s (its columns: %s)", ErrWrongKind, wanted, reason, Abridge(t.Schema.Names()))
}
