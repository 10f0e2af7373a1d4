package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	completionFlag = "--completion"
	// candidatesFlag is how the scripts ask what may follow the words typed so far.
	candidatesFlag = completionFlag + "-of"
)

// completionScripts fall back to file names where there is no candidate.
var completionScripts = map[string]string{
	"bash": `_gossipdex_NAME() { COMPREPLY=($(NAME FLAG "${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _gossipdex_NAME NAME
`,
	"zsh": `_gossipdex_NAME() { local -a found; found=($(NAME FLAG "${(@)words[2,CURRENT]}")); compadd -a found || _files; }
compdef _gossipdex_NAME NAME
`,
	"fish": `complete -c NAME -a '(NAME FLAG (commandline -opc)[2..] "$(commandline -ct)")'
`,
}

func completion(root Command, args []string, out io.Writer) error {
	if args[0] == candidatesFlag && len(args) > 1 {
		_, err := fmt.Fprintln(out, strings.Join(candidates(root, args[1:]), "\n"))
		return err
	}
	shell := strings.TrimLeft(strings.TrimPrefix(strings.Join(args, " "), completionFlag), " =")
	script, known := completionScripts[shell]
	if !known {
		return Usagef("%s takes bash, zsh or fish", completionFlag)
	}
	_, err := strings.NewReplacer("NAME", root.Name, "FLAG", candidatesFlag).WriteString(out, script)
	return err
}

// candidates lists the subcommands, flags or choices that start with the last of words.
func candidates(c Command, words []string) []string {
	before, typed := words[:len(words)-1], words[len(words)-1]
	previous := ""
	for _, previous = range before {
		if i := slices.IndexFunc(c.Subcommands, func(sub Command) bool { return sub.Name == previous }); i >= 0 {
			c = c.Subcommands[i]
		}
	}
	var all []string
	for _, sub := range c.Subcommands {
		all = append(all, sub.Name)
	}
	for _, flag := range slices.Concat(c.Flags, newEnv(c.Name, Streams{}).flags(c.Traits)) {
		if strings.HasPrefix(previous, "-") && flag.isCalled(strings.TrimLeft(previous, "-")) && flag.placeholder != "" {
			all = slices.Clone(flag.choices)
			break
		}
		if strings.HasPrefix(typed, "-") && !flag.hidden {
			all = append(all, dashed(flag.name))
		}
	}
	return slices.DeleteFunc(all, func(word string) bool { return !strings.HasPrefix(word, typed) })
}
