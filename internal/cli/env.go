package cli

import (
	"cmp"
	"errors"
	"runtime"
	"strconv"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kernel/isa"
	"gossipdex/pkg/table"
)

// Env is a running command's arguments, shared flags and streams.
type Env struct {
	// Args are the arguments that are not flags.
	Args []string
	// IsSet reports whether a flag was given.
	IsSet func(name string) bool
	Seed  uint64
	// Input holds the flags that say how to read the command's main input.
	Input ingest.Options
	// OutputPath is the value of -o.
	OutputPath string

	name      string
	streams   Streams
	traits    Traits
	format    table.Format
	jobs      int
	quiet     bool
	stdinUsed bool
	output    *files.Output
	// inputs are the files read so far, which no output may replace.
	inputs []string
	// folders are those read as tables, in which no output may lie.
	folders []string
	// mainInputs are the files that Open has opened, whose bytes measure progress.
	mainInputs []*files.Input
	// shortfall is what FailAtEnd was given.
	shortfall error
}

func newEnv(name string, streams Streams) *Env {
	e := &Env{name: name, streams: streams, Seed: 1}
	e.Input.Notef = e.Notef
	e.Input.Opened = func(in *files.Input) { e.mainInputs = append(e.mainInputs, in) }
	return e
}

func (e *Env) flags(traits Traits) []Flag {
	var flags []Flag
	if traits&(ReadsTables|ReadsVectors) != 0 {
		flags = append(flags,
			String(&e.Input.IDColumn, "id-column", "NAME",
				"the column that names the rows. By default it is id, or else the only one named like "+
					"user_id, or else a pandas index; without one, rows are numbered from 0"),
			String(&e.Input.IDs, "ids", "FILE",
				"a text file with a name for each row, one a line, for the rows of all the inputs in order; not with --id-column"))
	}
	if traits&(ReadsKeywords|ReadsTables|ReadsVectors) != 0 {
		flags = append(flags,
			Choice(&e.Input.Header, "header", []ingest.Header{ingest.HeaderAuto, ingest.HeaderYes, ingest.HeaderNo},
				"whether the first row of a CSV file names the columns; by default it is guessed, and a doubt is an error"),
			newFlag(&e.Input.Separator, "separator", "CHAR",
				"what stands between the fields of a CSV file: a character, tab or space; by default it is guessed", parseFieldSeparator))
	}
	if traits&ReadsKeywords != 0 {
		flags = append(flags,
			String(&e.Input.KeywordsColumn, "keywords-column", "NAME", "the column that holds the keywords, if it is not called keywords or tags"),
			Strings(&e.Input.TextColumns, "text-column", "NAME",
				"a column of free text, such as titles, each of whose words becomes a keyword beside any tags; there is no stemming. May repeat"),
			newFlag(&e.Input.KeywordSeparator, "keyword-separator", "TEXT",
				"what stands between the keywords in a cell: any text, tab or space. By default it is whichever one of | ; and , the file uses", parseSeparator))
	}
	if traits&ReadsVectors != 0 {
		columns := List(&e.Input.Columns, "columns", "A,B,…",
			"the columns that make up each row's vector; C..F is all from C to F. By default all numeric "+
				"columns but ids, node and label, unless there is a column of lists")
		flags = append(flags, columns, String(&e.Input.VectorColumn, "vector-column", "NAME",
			"the column of lists, or the array of an .npz file, that holds the vectors; by default "+
				"vectors, vector, or the only such column. Not with --columns"))
	}
	seed := newFlag(&e.Seed, "seed", "N", "seed of all random choices; the same input and seed give the same bytes at any -j, except between real peers", func(text string) (uint64, error) {
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			return 0, errors.New("want a whole number from 0 to 2^63-1")
		}
		return n, nil
	})
	seed.hidden = traits&Seeded == 0
	return append(flags, seed,
		String(&e.OutputPath, "output", "PATH", "where to write, instead of standard output. A file appears whole or not at all").Alias("o"),
		Choice(&e.format, "format", table.Formats,
			"output format. By default the extension of -o decides; standard output gets text at a terminal or from evaluate, and otherwise Arrow"),
		Int(&e.jobs, "jobs", 0, 4096, "how many cores to use; by default all").Alias("j"),
		Bool(&e.quiet, "quiet", "print no progress or notes; warnings and errors still show").Alias("q"))
}

func parseSeparator(text string) (string, error) {
	if text == "" {
		return "", errors.New("want a character, tab or space")
	}
	return cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", "space": " "}[text], text), nil
}

func parseFieldSeparator(text string) (byte, error) {
	text, _ = parseSeparator(text)
	if len(text) != 1 || strings.ContainsAny(text, "\"\r\n0123456789") {
		return 0, errors.New("want one ASCII character other than a digit or a quote, or tab or space")
	}
	return text[0], nil
}

func (e *Env) run(c Command) error {
	if err := isa.Check(); err != nil {
		return usageError{err}
	}
	e.traits = c.Traits
	if e.jobs > 0 {
		runtime.GOMAXPROCS(e.jobs)
	}
	if e.Input.IDs != "" && e.Input.IDColumn != "" {
		return Usagef("give --ids or --id-column, not both")
	}
	if e.Input.Columns != nil && e.Input.VectorColumn != "" {
		return Usagef("give --columns or --vector-column, not both")
	}
	if e.OutputPath == "-" {
		e.OutputPath = ""
	}
	if c.Traits&OwnsOutput != 0 {
		return c.Run(e)
	}
	if err := e.checkExtension(); err != nil {
		return err
	}
	// The file is created first, so that a path that cannot be written fails before the work.
	if err := e.withOutput(func() error { return c.Run(e) }); err != nil {
		return err
	}
	return e.shortfall
}

// FailAtEnd makes the command fail once its result is written, for a result that is of use but not whole.
func (e *Env) FailAtEnd(shortfall error) { e.shortfall = shortfall }
