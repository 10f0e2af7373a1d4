package cli

import "log/slog"

// Logger writes to standard error, for a command that runs long among others. -q leaves only warnings.
func (e *Env) Logger() *slog.Logger {
	level := slog.LevelInfo
	if e.quiet {
		level = slog.LevelWarn
	}
	return slog.New(slog.NewTextHandler(e.streams.Err, &slog.HandlerOptions{Level: level}))
}
