package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	urfave "github.com/urfave/cli/v2"
)

// usageWidth is where the text about a flag wraps. It is fixed, so that help is the same everywhere.
const usageWidth = 92

// helpTemplate opens with an example, as that is what most readers came for. The shared flags follow
// the command's own, under a heading by which the generator of docs/commands.md finds them.
func helpTemplate(ownFlags int) string {
	return fmt.Sprintf(`{{.HelpName}}: {{.Usage}}

{{indent 2 (trim .Description)}}

Usage: {{.HelpName}} {{if .VisibleCommands}}SUBCOMMAND [FLAGS] [ARGUMENTS]{{else}}[FLAGS]{{with .ArgsUsage}} {{.}}{{end}}{{end}}
{{- with .UsageText}}

{{.}}
{{- end}}
{{- with .VisibleCommands}}

Subcommands:
{{- range .}}
  {{.Name}}{{"\t"}}{{.Usage}}
{{- end}}
{{- end}}
{{- range $i, $flag := .VisibleFlags}}
{{- if eq $i %d}}

Shared flags:
{{- else if eq $i 0}}

Flags:
{{- end}}
  {{$flag}}
{{- end}}
`, ownFlags)
}

// String is the flag's entry in help. The library's own would give a switch a value.
func (l *libraryFlag) String() string {
	words := strings.Fields(l.own.usage)
	if len(l.own.choices) > 0 {
		words = append(words, strings.Fields("["+strings.Join(l.own.choices, ", ")+"]")...)
	}
	switch {
	case l.own.required:
		words = append(words, "(required)")
	case !slices.Contains([]string{"", "0", "false"}, l.own.initial):
		words = append(words, "(default "+l.own.initial+")")
	}
	return urfave.FlagNamePrefixer(l.Names(), l.own.placeholder) + "\t" + strings.Join(wrap(words, usageWidth), "\n\t")
}

// wrap fills lines with words.
func wrap(words []string, width int) (lines []string) {
	for _, word := range words {
		last := len(lines) - 1
		if last < 0 || utf8.RuneCountInString(lines[last]+" "+word) > width {
			lines = append(lines, word)
		} else {
			lines[last] += " " + word
		}
	}
	return lines
}
