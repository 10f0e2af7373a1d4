package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"gossipdex/pkg/files"
	"gossipdex/pkg/ingest"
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
}

func newEnv(name string, streams Streams) *Env {
	return &Env{name: name, streams: streams, Seed: 1}
}

func (e *Env) flags(traits Traits) []Flag {
	var flags []Flag
	if traits&(ReadsTables|ReadsVectors) != 0 {
		flags = append(flags,
			String(&e.Input.IDColumn, "id-column", "NAME", "the column that names the rows"),
			Choice(&e.Input.Header, "header", []ingest.Header{ingest.HeaderAuto, ingest.HeaderYes, ingest.HeaderNo}, "whether a CSV file has a header"))
	}
	if traits&ReadsVectors != 0 {
		columns := newFlag(&e.Input.Columns, "columns", "A,B,…", "the columns that are coordinates", func(text string) ([]string, error) {
			return strings.Split(text, ","), nil
		})
		columns.initial = ""
		flags = append(flags, columns, String(&e.Input.VectorColumn, "vector-column", "NAME", "the column of lists that holds the vectors"))
	}
	seed := newFlag(&e.Seed, "seed", "N", "seed of all random choices", func(text string) (uint64, error) {
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			return 0, errors.New("want a whole number from 0 to 2^63-1")
		}
		return n, nil
	})
	seed.hidden = traits&Seeded == 0
	return append(flags, seed,
		String(&e.OutputPath, "output", "PATH", "where to write, instead of standard output").Alias("o"),
		Choice(&e.format, "format", table.Formats, "output format, if not by the extension of -o"),
		Int(&e.jobs, "jobs", 0, 4096, "how many cores to use, if not all").Alias("j"),
		Bool(&e.quiet, "quiet", "print no progress or notes").Alias("q"))
}

func (e *Env) run(c Command) (err error) {
	if e.traits = c.Traits; e.jobs > 0 {
		runtime.GOMAXPROCS(e.jobs)
	}
	if e.OutputPath == "-" {
		e.OutputPath = ""
	}
	if e.OutputPath == "" || c.Traits&OwnsOutput != 0 {
		return c.Run(e)
	}
	if extension := strings.ToLower(filepath.Ext(e.OutputPath)); e.format == "" && slices.Contains([]string{".parquet", ".tsv", ".npy", ".gz", ".zst", ".xlsx"}, extension) {
		return Usagef("%s: cannot write %s files; the formats are %v", e.OutputPath, extension, table.Formats)
	}
	// Created first, so that a path that cannot be written fails before the work.
	if e.output, err = files.Create(e.OutputPath); err != nil {
		return err
	}
	defer e.output.Discard()
	if err := c.Run(e); err != nil {
		return err
	}
	return e.output.Commit()
}

// cleanUpOnSignal removes unfinished outputs, and then lets the signal take its course.
func cleanUpOnSignal() {
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	// A closed pipe then comes as an error, which Run takes for a quiet end.
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		s := <-caught
		files.DiscardAll()
		signal.Reset(s)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) != nil {
			_ = self.Kill() // nothing more can be tried
		}
	}()
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// Claim records paths as inputs, and refuses one that -o would replace.
func (e *Env) Claim(paths ...string) error {
	for _, path := range paths {
		if path == ingest.Stdin {
			if e.stdinUsed {
				return Usagef("standard input can be read only once")
			}
			if e.stdinUsed, path = true, os.Stdin.Name(); isTerminal(e.streams.In) {
				return Usagef("name a file to read, or pipe one in")
			}
		}
		if e.inputs = append(e.inputs, path); isSameFile(path, e.OutputPath) {
			return Usagef("%s: the output would replace an input", e.OutputPath)
		}
	}
	return nil
}

// Open reads the command's main input, by the flags in Input. No paths means standard input.
func (e *Env) Open(paths ...string) (table.Table, error) { return e.open(paths, e.Input) }

// OpenSide reads a file that a flag names, such as a model, without the flags in Input.
func (e *Env) OpenSide(paths ...string) (table.Table, error) { return e.open(paths, ingest.Options{}) }

func (e *Env) open(paths []string, options ingest.Options) (table.Table, error) {
	if len(paths) == 0 {
		paths = []string{ingest.Stdin}
	}
	if err := e.Claim(paths...); err != nil {
		return table.Table{}, err
	}
	return ingest.Open(paths, e.streams.In, options)
}

// OpenTableOrText is Open, except that one file of text without columns comes back as a reader,
// beside a table that has only its name.
func (e *Env) OpenTableOrText(options ingest.Options, paths ...string) (t table.Table, text io.Reader, err error) {
	if len(paths) > 1 {
		t, err = e.open(paths, options)
		return t, nil, err
	}
	path := cmp.Or(append(paths, ingest.Stdin)...)
	if err := e.Claim(path); err != nil {
		return table.Table{}, nil, err
	}
	name, in, err := ingest.OpenFile(path, e.streams.In)
	if err != nil {
		return table.Table{}, nil, err
	}
	isPlain, in := ingest.IsPlainText(in)
	if isPlain {
		return table.Table{Name: name}, in, nil
	}
	t, err = ingest.Read(name, in, options)
	return t, nil, err
}

// FindVectors finds the vectors of the main input, and says which columns it took if it chose them.
func (e *Env) FindVectors(t table.Table) (*ingest.VectorLayout, error) {
	layout, err := ingest.FindVectors(t, e.Input)
	if err == nil && layout.IsWide && e.Input.Columns == nil {
		e.Notef("%s: the coordinates are %s", t.Name, table.Abridge(layout.Columns))
	}
	return layout, err
}

// OpenVectors opens the command's arguments, and finds their bags or vectors.
func (e *Env) OpenVectors() (table.Table, *ingest.VectorLayout, error) {
	t, err := e.Open(e.Args...)
	if err != nil {
		return table.Table{}, nil, err
	}
	layout, err := e.FindVectors(t)
	return t, layout, err
}

// Load opens a file that a flag names, and hands it to read.
func Load[T any](e *Env, path string, read func(table.Table) (T, error)) (loaded T, err error) {
	t, err := e.OpenSide(path)
	if err != nil {
		return loaded, err
	}
	return read(t)
}

// Format is the value of --format, or else fallback.
func (e *Env) Format(fallback table.Format) table.Format { return cmp.Or(e.format, fallback) }

// Write writes the command's result.
func (e *Env) Write(t table.Table) error {
	out, format := e.streams.Out, table.Arrow
	if e.traits&PrintsText != 0 || e.output == nil && isTerminal(out) {
		format = table.Text
	}
	if e.output != nil {
		out, format = e.output, cmp.Or(table.FormatOf(e.OutputPath), format)
	}
	return table.Write(out, e.Format(format), t)
}

// Create starts a further output file, which the caller commits or discards.
func (e *Env) Create(path string) (*files.Output, error) {
	if slices.ContainsFunc(e.inputs, func(input string) bool { return isSameFile(input, path) }) {
		return nil, Usagef("%s: the output would replace an input", path)
	}
	return files.Create(path)
}

// Notef tells the user something on standard error, unless -q was given.
func (e *Env) Notef(format string, args ...any) {
	if !e.quiet {
		e.say(format, args...)
	}
}

// Warnf warns on standard error, even with -q.
func (e *Env) Warnf(format string, args ...any) { e.say("warning: "+format, args...) }

func (e *Env) say(format string, args ...any) {
	clearLine := ""
	if isTerminal(e.streams.Err) {
		clearLine = "\r\x1b[K" // a progress bar may be there
	}
	fmt.Fprintf(e.streams.Err, "%s%s: %s\n", clearLine, e.name, table.Printable(fmt.Sprintf(format, args...)))
}
