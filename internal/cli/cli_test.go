package cli

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"gossipdex/pkg/table"
)

// echo is a program with the subcommands "say it", which prints what it was given.
func echo() Command {
	var n, size int
	var tags []string
	leaf := Command{
		Name: "it", Summary: "print the arguments", Example: "echo say it -n 1",
		Flags: []Flag{Int(&n, "n", 0, 99, "a number").Alias("count").Required(), Strings(&tags, "tag", "TEXT", "tags"), Size(&size, "size", "bytes")},
		Run: func(env *Env) error {
			return env.Print(fmt.Sprint(n, env.IsSet("n"), size, tags, env.quiet, env.Args))
		},
	}
	return Command{Name: "echo", Subcommands: []Command{{Name: "say", Subcommands: []Command{leaf}}}}
}

func TestCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"say it -n 010":                        "10 true 0 [] false []",
		"say it a --count=3 - b -q":            "3 true 0 [] true [a - b]",
		"-q -j 0 say it -n 1 help h it":        "1 true 0 [] true [help h it]",
		"say it -n 1 --tag -- --tag a,b -- -q": "1 true 0 [-- a,b] false [-q]",
		"say it -n 1 --size 1.5KiB":            "1 true 1536 [] false []",
		"say it a --help":                      "echo say it: print the arguments\n\n  echo say it -n 1",
		"say --version":                        "echo say version ",
	} {
		var out, errs strings.Builder
		status := Run(echo(), strings.Fields(line), Streams{Out: &out, Err: &errs})
		if status != Done || !strings.HasPrefix(out.String(), want) {
			t.Errorf("%s: status %d, %q and %q; want %q", line, status, &out, &errs, want)
		}
	}
}

func TestWrongUsageIsOneLineAndNoOutput(t *testing.T) {
	for _, line := range []string{
		"", "help", "say", "say what", "say --what", "say it", "say it a -n", "say it -n 100", "say it -n 0x1",
		"say it -n 1 --what", "say it -n 1 --size 1X", "say it -n 1 --columns a", "--completion", "--completion tcsh",
	} {
		var out, errs strings.Builder
		status := Run(echo(), strings.Fields(line), Streams{Out: &out, Err: &errs})
		if status != WrongUsage || out.Len() > 0 || strings.Count(errs.String(), "\n") != 1 {
			t.Errorf("%s: status %d, %q and %q", line, status, &out, &errs)
		}
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) {
	return 0, &fs.PathError{Op: "write", Path: "pipe", Err: syscall.EPIPE}
}

func TestOnlyAClosedStandardOutputIsQuiet(t *testing.T) {
	rows := func() table.Table {
		return table.Of(table.Meta{}, table.NewBatch(table.NewStrings("a", []string{"x"})))
	}
	for name, c := range map[string]struct {
		run  func(*Env) error
		want int
	}{
		"Write":         {func(env *Env) error { return env.Write(rows()) }, Done},
		"WriteSeekable": {func(env *Env) error { return env.WriteSeekable(rows()) }, Done},
		"WriteBytes":    {func(env *Env) error { return env.WriteBytes([]byte("x")) }, Done},
		"Print":         {func(env *Env) error { return env.Print("x") }, Done},
		"another pipe":  {func(*Env) error { return table.Write(closedPipe{}, table.CSV, rows()) }, Failed},
	} {
		if got := Run(Command{Name: name, Run: c.run}, nil, Streams{Out: closedPipe{}, Err: io.Discard}); got != c.want {
			t.Errorf("%s: status %d, want %d", name, got, c.want)
		}
	}
}
