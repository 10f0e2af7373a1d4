// Package cli is what all commands share: flags, input, output, progress and exit codes.
// A command is a function of its arguments and streams; only main exits.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"gossipdex/pkg/table"
)

// Exit statuses.
const (
	Done       = 0
	Failed     = 1
	WrongUsage = 2
)

// Command is a program or one of its subcommands.
type Command struct {
	Name string
	// Summary is one line, without a full stop.
	Summary string
	// Args describes the arguments, such as "[FILE…]".
	Args string
	// Example opens the help.
	Example string
	// Details says what the command is for, reads and writes. Help keeps its line breaks.
	Details string
	Flags   []Flag
	Traits  Traits
	// Explain, if not nil, says what to type for an argument that has one dash and is no flag.
	Explain func(argument string) string
	// A command has either Run or Subcommands.
	Run         func(*Env) error
	Subcommands []Command
}

// Traits say which of the shared flags mean something to a command.
type Traits int

const (
	// Seeded commands draw random numbers.
	Seeded Traits = 1 << iota
	// ReadsKeywords commands take --header, --separator, --keywords-column, --text-column and --keyword-separator.
	ReadsKeywords
	// ReadsTables commands take --header, --separator, --id-column and --ids.
	ReadsTables
	// ReadsVectors commands take those, --columns and --vector-column.
	ReadsVectors
	// PrintsText commands write text rather than Arrow to a pipe.
	PrintsText
	// OwnsOutput commands do not write a table to -o.
	OwnsOutput
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// usageError is a mistake on the command line.
type usageError struct{ error }

// Usagef makes an error that ends the command with status WrongUsage.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs a command on the process's arguments and streams, and returns its exit status.
func Main(c Command) int {
	spareSmallRuns()
	cleanUpOnSignal()
	return Run(c, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr})
}

// Run runs a command and returns its exit status, having reported any error on one line.
func Run(root Command, args []string, streams Streams) int {
	env := newEnv(root.Name, streams)
	err := execute(root, args, env)
	if err == nil || errors.Is(err, errStdoutClosed) {
		return Done
	}
	status, hint := Failed, ""
	if _, ok := errors.AsType[usageError](err); ok {
		status = WrongUsage
		hint = fmt.Sprintf(" (see %s --help)", env.name)
	}
	fmt.Fprintf(streams.Err, "%s: %s%s\n", env.name, table.Printable(err.Error()), hint)
	return status
}

func execute(root Command, args []string, env *Env) error {
	// The library follows a mistake with the whole help, which must not go down a pipe.
	var answer strings.Builder
	p := newParser(root, env)
	err := p.parse(args, &answer)
	switch {
	case p.shell != "":
		return env.Print(completionScript(p.shell, root.Name))
	case p.wantsVersion:
		return env.Print(env.name + " version " + version())
	case err != nil:
		return usageError{err}
	case p.chosen == nil:
		return env.Print(strings.TrimSuffix(answer.String(), "\n"))
	case p.chosen.Run == nil:
		return noSubcommand(*p.chosen, env.Args)
	}
	return env.run(*p.chosen)
}

func noSubcommand(c Command, args []string) error {
	names := make([]string, len(c.Subcommands))
	for i, sub := range c.Subcommands {
		names[i] = sub.Name
	}
	if len(args) == 0 {
		return Usagef("name a subcommand: %s", strings.Join(names, ", "))
	}
	return Usagef("%q is none of the subcommands %s", args[0], strings.Join(names, ", "))
}

// release is set by the linker in release archives.
var release string

// version is the release, or else the commit that the command was built from.
func version() string {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				built = fmt.Sprintf("%.12s", setting.Value)
			}
		}
	}
	return cmp.Or(release, built)
}
