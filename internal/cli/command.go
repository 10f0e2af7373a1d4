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
	"slices"
	"strings"
	"syscall"

	urfave "github.com/urfave/cli/v2"

	"gossipdex/pkg/kernel/isa"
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
	Flags   []Flag
	Traits  Traits
	// A command has either Run or Subcommands.
	Run         func(*Env) error
	Subcommands []Command
}

// Traits say which of the shared flags mean something to a command.
type Traits int

const (
	// Seeded commands draw random numbers.
	Seeded Traits = 1 << iota
	// ReadsTables commands take --header, --id-column and --ids.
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
	name, err := root.Name, error(nil)
	if len(args) > 0 && strings.HasPrefix(args[0], completionFlag) {
		err = completion(root, args, streams.Out)
	} else {
		name, err = dispatch(root, args, streams)
	}
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return Done
	}
	status, hint := Failed, ""
	if _, ok := errors.AsType[usageError](err); ok {
		status, hint = WrongUsage, fmt.Sprintf(" (see %s --help)", name)
	}
	fmt.Fprintf(streams.Err, "%s: %s%s\n", name, table.Printable(err.Error()), hint)
	return status
}

// dispatch runs the subcommand that args name, and returns its full name.
func dispatch(c Command, args []string, streams Streams) (name string, err error) {
	for name = c.Name; c.Run == nil; name += " " + c.Name {
		shared := newEnv(name, streams).flags(ReadsVectors)
		flags, rest := separate(args, shared)
		i := -1
		if len(rest) > 0 {
			i = slices.IndexFunc(c.Subcommands, func(sub Command) bool { return sub.Name == rest[0] })
		}
		if i < 0 {
			c.Run = func(*Env) error { return chooseSubcommand(c, rest) }
			return name, runLeaf(c, name, flags, streams)
		}
		at := slices.Index(args, rest[0])
		c, args = c.Subcommands[i], slices.Delete(slices.Clone(args), at, at+1)
	}
	return name, runLeaf(c, name, args, streams)
}

func chooseSubcommand(c Command, args []string) error {
	names := make([]string, len(c.Subcommands))
	for i, sub := range c.Subcommands {
		names[i] = sub.Name
	}
	if len(args) == 0 {
		return Usagef("name a subcommand: %s", strings.Join(names, ", "))
	}
	return Usagef("%q is none of the subcommands %s", args[0], strings.Join(names, ", "))
}

func runLeaf(c Command, name string, args []string, streams Streams) error {
	env := newEnv(name, streams)
	flags := slices.Concat(c.Flags, env.flags(c.Traits))
	given, rest := separate(args, flags)
	app := &urfave.App{
		Name: name, Version: version(), HideHelpCommand: true, Writer: streams.Out, ErrWriter: streams.Err,
		CustomAppHelpTemplate: "{{.Description}}", Description: help(c, name, flags),
		OnUsageError:   func(_ *urfave.Context, err error, _ bool) error { return usageError{err} },
		ExitErrHandler: func(*urfave.Context, error) {},
		Action: func(context *urfave.Context) error {
			if err := isa.Check(); err != nil {
				return usageError{err}
			}
			for _, flag := range flags {
				if flag.required && !context.IsSet(flag.name) {
					return Usagef("%s is required", dashed(flag.name))
				}
			}
			env.Args, env.IsSet = rest, context.IsSet
			return env.run(c)
		},
	}
	for _, flag := range flags {
		app.Flags = append(app.Flags, flag.toLibrary())
	}
	return app.Run(append([]string{name}, given...))
}

// separate splits flags, with their values, from the other arguments, wherever they stand. The
// library would stop at the first argument.
func separate(args []string, known []Flag) (flags, rest []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(rest, args[i+1:]...)
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			rest = append(rest, arg)
		default:
			flags = append(flags, arg)
			takesValue := func(f Flag) bool { return f.isCalled(strings.TrimLeft(arg, "-")) && f.placeholder != "" }
			if slices.ContainsFunc(known, takesValue) && i+1 < len(args) {
				i++
				flags = append(flags, args[i])
			}
		}
	}
	return flags, rest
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
