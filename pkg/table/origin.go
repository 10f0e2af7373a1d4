package table

import (
	"fmt"
	"slices"
)

// Origin says where a run of rows was read, so that an error can point there.
type Origin struct {
	File string
	// Input is the file's place among those that the command was given.
	Input int
	// FirstRow is how many rows of the file came before.
	FirstRow int
	// Lines holds each row's line number, for text files.
	Lines []int
	rows  int
}

// origins covers a batch's rows in order. Rows past them are of the last one's file.
type origins []Origin

// errorf makes an error about a row, or about a whole column if row is negative.
func (o origins) errorf(row int, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	if len(o) == 0 {
		return cause
	}
	for _, run := range o {
		switch {
		case row < 0:
			return fmt.Errorf("%s: %w", run.File, cause)
		case row >= run.rows:
			row -= run.rows
		case run.Lines != nil:
			return fmt.Errorf("%s: line %d: %w", run.File, run.Lines[row], cause)
		default:
			return fmt.Errorf("%s: row %d: %w", run.File, run.FirstRow+row+1, cause)
		}
	}
	return o[len(o)-1:].errorf(-1, "%w", cause)
}

// fileOnly forgets row numbers, for rows that were rearranged.
func (o origins) fileOnly() origins {
	if len(o) == 0 {
		return nil
	}
	return origins{{File: o[0].File, Input: o[0].Input}}
}

// From returns the batch marked as read at origin.
func (b Batch) From(origin Origin) Batch {
	origin.rows = b.Rows()
	b.origins = origins{origin}
	return b
}

// FromFile returns the table named after a file, with its rows marked as that file's from the first on.
func (t Table) FromFile(name string) Table {
	origin := Origin{File: name}
	t, _ = t.Map(func(b Batch) (Batch, error) { // which cannot fail
		b = b.From(origin)
		origin.FirstRow += b.Rows()
		return b, nil
	})
	t.Name = name
	return t
}

// Input is the place, among a command's files, of the one that the batch was read from.
func (b Batch) Input() int {
	if len(b.origins) == 0 {
		return 0
	}
	return b.origins[0].Input
}

// fromInput returns the batch marked as read from a command's file number input.
func (b Batch) fromInput(input int) Batch {
	b.origins = slices.Clone(b.origins)
	for i := range b.origins {
		b.origins[i].Input = input
	}
	return b
}

// AsOneInput returns a table that Join made as if it were one of a command's files. Errors still
// name the file of each row.
func (t Table) AsOneInput() Table {
	t, _ = t.Map(func(b Batch) (Batch, error) { return b.fromInput(0), nil }) // which cannot fail
	return t
}

// Errorf makes an error that names the file and the row's line or number; a negative row names only the file.
func (b Batch) Errorf(row int, format string, args ...any) error {
	return b.origins.errorf(row, format, args...)
}

// Errorf is like Batch.Errorf, and names the column too.
func (c Column) Errorf(row int, format string, args ...any) error {
	return c.origins.errorf(row, "column %q %w", c.name, fmt.Errorf(format, args...))
}
