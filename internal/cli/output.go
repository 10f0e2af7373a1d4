package cli

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// errStdoutClosed says that the reader of standard output has seen enough, as head does. It ends a
// command quietly. On any other output a closed pipe means lost data, and is an error like another.
var errStdoutClosed = errors.New("standard output is closed")

// stdoutWriter tells standard output's closed pipe from the others.
type stdoutWriter struct{ out io.Writer }

func (w stdoutWriter) Write(b []byte) (int, error) {
	n, err := w.out.Write(b)
	if errors.Is(err, syscall.EPIPE) {
		return n, errStdoutClosed
	}
	return n, err
}

// result is where the command's result goes: to the file of -o, or else to standard output.
func (e *Env) result() io.Writer {
	switch {
	case e.output == nil:
		return stdoutWriter{e.streams.Out}
	case e.OutputPath == "/dev/stdout" || e.OutputPath == "/dev/fd/1":
		return stdoutWriter{e.output}
	}
	return e.output
}

// withOutput calls write with the file of -o, if any, in place. The file appears only if write succeeds.
func (e *Env) withOutput(write func() error) (err error) {
	if e.OutputPath == "" {
		return write()
	}
	e.output, err = e.Create(e.OutputPath)
	if err != nil {
		return err
	}
	defer e.output.Discard()
	if err := write(); err != nil {
		return err
	}
	return e.output.Commit()
}

// checkExtension refuses a name for -o that promises a format which no command writes.
func (e *Env) checkExtension() error {
	unwritable := []string{".tsv", ".npy", ".fvecs", ".bvecs", ".ivecs", ".gz", ".zst", ".xlsx"}
	extension := strings.ToLower(filepath.Ext(e.OutputPath))
	if e.format == "" && slices.Contains(unwritable, extension) {
		return Usagef("%s: cannot write %s files; the formats are %v", e.OutputPath, extension, table.Formats)
	}
	return nil
}

// Format is the value of --format, or else fallback.
func (e *Env) Format(fallback table.Format) table.Format { return cmp.Or(e.format, fallback) }

// OutputFormat is the format in which Write will write.
func (e *Env) OutputFormat() table.Format {
	usual := table.Arrow
	if e.traits&PrintsText != 0 || e.output == nil && isTerminal(e.streams.Out) {
		usual = table.Text
	}
	return cmp.Or(e.format, table.FormatOf(e.OutputPath), usual)
}

// Write writes the command's result.
func (e *Env) Write(t table.Table) error { return table.Write(e.result(), e.OutputFormat(), t) }

// WriteTexts is Write for a result of several tables, which only text can hold. A blank line parts them.
func (e *Env) WriteTexts(tables ...table.Table) error {
	separator := ""
	for _, t := range tables {
		_, err := io.WriteString(e.result(), separator)
		if err := cmp.Or(err, table.Write(e.result(), table.Text, t)); err != nil {
			return err
		}
		separator = "\n"
	}
	return nil
}

// WriteNow is Write for a command that OwnsOutput. The file of -o stays even if the command then fails.
func (e *Env) WriteNow(t table.Table) error {
	return e.withOutput(func() error { return e.Write(t) })
}

// WriteBytes is WriteNow for a result that is no table.
func (e *Env) WriteBytes(data []byte) error {
	return e.withOutput(func() error {
		_, err := e.result().Write(data)
		return err
	})
}

// Create starts a further output file, which the caller commits or discards.
func (e *Env) Create(path string) (*files.Output, error) {
	if slices.ContainsFunc(e.inputs, func(input string) bool { return isSameFile(input, path) }) {
		return nil, Usagef("%s: the output would replace an input", path)
	}
	if err := e.checkOutside(path); err != nil {
		return nil, err
	}
	return files.Create(path)
}

// Print writes lines to standard output, whatever -o says.
func (e *Env) Print(lines ...string) error {
	_, err := io.WriteString(stdoutWriter{e.streams.Out}, strings.Join(lines, "\n")+"\n")
	return err
}
