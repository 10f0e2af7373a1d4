package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// parser hands a tree of commands to the library, which finds the subcommand, sets its flags, checks
// those that are required, and writes help.
type parser struct {
	env  *Env
	root *urfave.Command
	// chosen is the command to run. It stays nil if the library has answered by itself.
	chosen *Command
	// explain has the Explain of each command.
	explain map[*urfave.Command]func(string) string
	// shell and wantsVersion are the values of --completion and --version.
	shell        string
	wantsVersion bool
}

func newParser(root Command, env *Env) *parser {
	p := &parser{env: env, explain: map[*urfave.Command]func(string) string{}}
	p.root = p.convert(root, completionFlag(&p.shell))
	return p
}

func (p *parser) convert(c Command, more ...Flag) *urfave.Command {
	converted := &urfave.Command{
		Name: c.Name, Usage: c.Summary, Description: c.Example, ArgsUsage: c.Args, UsageText: c.Details,
		HideHelpCommand: true, CustomHelpTemplate: helpTemplate(len(c.Flags)),
		Action: func(context *urfave.Context) error {
			p.chosen = &c
			p.env.IsSet = context.IsSet
			return nil
		},
	}
	p.explain[converted] = c.Explain
	shared := p.env.flags(c.Traits)
	if c.Run == nil {
		// Any shared flag may stand before a subcommand, whose help tells of it.
		shared = p.env.flags(ReadsVectors | ReadsKeywords)
		for i := range shared {
			shared[i].hidden = true
		}
	}
	more = append(more, Bool(&p.wantsVersion, "version", "print the version").Alias("v"))
	for _, f := range slices.Concat(c.Flags, shared, more) {
		converted.Flags = append(converted.Flags, f.toLibrary())
	}
	for _, sub := range c.Subcommands {
		converted.Subcommands = append(converted.Subcommands, p.convert(sub))
	}
	return converted
}

// parse reads a command line. The library writes to out, even when it returns an error.
func (p *parser) parse(args []string, out io.Writer) error {
	app := &urfave.App{
		Name: p.root.Name, Usage: p.root.Usage, Description: p.root.Description, ArgsUsage: p.root.ArgsUsage, UsageText: p.root.UsageText,
		Flags: p.root.Flags, Commands: p.root.Subcommands, Action: p.root.Action,
		HideHelpCommand: true, CustomAppHelpTemplate: p.root.CustomHelpTemplate, Writer: out,
	}
	if AsksForCompletion(args) {
		return p.complete(out, args[:len(args)-1])
	}
	line := p.split(args)
	p.env.name = strings.Join(line.path, " ")
	p.env.Args = line.operands
	err := app.Run(slices.Concat(line.path, line.flags))
	if explain := p.explain[line.command]; err != nil && explain != nil {
		// The library's error has no type, and shows two dashes as one.
		unknown, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
		if isUnknown && slices.Contains(line.flags, unknown) {
			return fmt.Errorf("%w; %s", err, explain(unknown))
		}
	}
	return err
}

// commandLine is arguments by their kinds.
type commandLine struct {
	// path names the program and its subcommands, down to command.
	path    []string
	command *urfave.Command
	// flags holds them with their values. If the last still lacks one, unfinished is that flag.
	flags      []string
	unfinished *Flag
	operands   []string
}

// split lets flags stand anywhere before "--". The library alone would stop at the first operand.
func (p *parser) split(args []string) commandLine {
	line := commandLine{path: []string{p.root.Name}, command: p.root}
	flagsEnded := false
	for _, arg := range args {
		switch {
		case line.unfinished != nil:
			line.flags = append(line.flags, arg)
			line.unfinished = nil
		case !flagsEnded && arg == "--":
			flagsEnded = true
		case !flagsEnded && arg != "-" && strings.HasPrefix(arg, "-"):
			line.flags = append(line.flags, arg)
			line.unfinished = flagWithValue(line.command, strings.TrimLeft(arg, "-"))
		case len(line.operands) == 0 && line.command.Command(arg) != nil:
			line.path = append(line.path, arg)
			line.command = line.command.Command(arg)
		default:
			line.operands = append(line.operands, arg)
		}
	}
	return line
}

// flagWithValue returns the command's flag of that name, or nil if there is none or it is a switch.
func flagWithValue(c *urfave.Command, name string) *Flag {
	for _, f := range c.Flags {
		if l, ok := f.(*libraryFlag); ok && l.own.placeholder != "" && slices.Contains(l.Names(), name) {
			return &l.own
		}
	}
	return nil
}
