package cli

import (
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/term"

	"gossipdex/pkg/table"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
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

// Logger writes to standard error, for a command that runs long among others. -q leaves only warnings.
func (e *Env) Logger() *slog.Logger {
	level := slog.LevelInfo
	if e.quiet {
		level = slog.LevelWarn
	}
	return slog.New(slog.NewTextHandler(e.streams.Err, &slog.HandlerOptions{Level: level}))
}
