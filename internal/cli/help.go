package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// help opens with an example, as that is what most readers came for.
func help(c Command, name string, flags []Flag) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n\n  %s\n\n", name, c.Summary, strings.ReplaceAll(strings.TrimSpace(c.Example), "\n", "\n  "))
	rows := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if len(c.Subcommands) > 0 {
		fmt.Fprintf(rows, "Usage: %s SUBCOMMAND [FLAGS] [ARGUMENTS]\n\n", name)
		for _, sub := range c.Subcommands {
			fmt.Fprintf(rows, "  %s\t%s\n", sub.Name, sub.Summary)
		}
		flags = nil
	} else {
		fmt.Fprintf(rows, "Usage: %s [FLAGS] %s\n\n", name, c.Args)
	}
	for _, flag := range flags {
		if !flag.hidden {
			fmt.Fprintf(rows, "  %s\t%s\n", flag.synopsis(), flag.description())
		}
	}
	fmt.Fprint(rows, "  --version\tprint the version\n")
	if !strings.Contains(name, " ") {
		fmt.Fprintf(rows, "  %s SHELL\tprint the script that completes this command in bash, zsh or fish\n", completionFlag)
	}
	_ = rows.Flush() // a strings.Builder cannot fail
	return text.String()
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func (f Flag) synopsis() string {
	names := dashed(f.name)
	if f.alias != "" {
		names = dashed(f.alias) + ", " + names
	}
	return strings.TrimSpace(names + " " + f.placeholder)
}

func (f Flag) description() string {
	switch {
	case f.required:
		return f.usage + " (required)"
	case f.initial == "" || f.initial == "0" || f.initial == "false":
		return f.usage
	default:
		return fmt.Sprintf("%s (default %s)", f.usage, f.initial)
	}
}
