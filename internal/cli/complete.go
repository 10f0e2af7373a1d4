package cli

import (
	"io"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// completionRequest follows the word under the cursor when a script asks what that may become.
const completionRequest = "--generate-bash-completion"

// AsksForCompletion reports whether the arguments come from a completion script.
func AsksForCompletion(args []string) bool {
	return len(args) > 1 && args[len(args)-1] == completionRequest
}

// completionScripts fall back to file names where there is no candidate.
var completionScripts = map[string]string{
	"bash": `_gossipdex_NAME() { COMPREPLY=($(compgen -W "$(NAME "${COMP_WORDS[@]:1:COMP_CWORD}" REQUEST)" -- "${COMP_WORDS[COMP_CWORD]}")); }
complete -o default -F _gossipdex_NAME NAME`,
	"zsh": `_gossipdex_NAME() { local -a found; found=($(NAME "${(@)words[2,CURRENT]}" REQUEST)); compadd -a found || _files; }
compdef _gossipdex_NAME NAME`,
	"fish": `complete -c NAME -a '(NAME (commandline -opc)[2..] "$(commandline -ct)" REQUEST)'`,
}

func completionFlag(shell *string) Flag {
	return Choice(shell, "completion", []string{"bash", "zsh", "fish"},
		`print the script for tab completion, to load in the shell's start-up file: eval "$(COMMAND --completion bash)"`)
}

func completionScript(shell, program string) string {
	return strings.NewReplacer("NAME", program, "REQUEST", completionRequest).Replace(completionScripts[shell])
}

// complete lists what the last of words may become, of which the shell keeps those that start like it.
// The library's own list has hidden flags, and lacks choices and any flag that is fully typed.
func (p *parser) complete(out io.Writer, words []string) error {
	line := p.split(words[:len(words)-1])
	var candidates []string
	switch {
	case line.unfinished != nil:
		candidates = line.unfinished.choices
	case strings.HasPrefix(words[len(words)-1], "-"):
		for _, flag := range line.command.VisibleFlags() {
			candidates = append(candidates, urfave.FlagNamePrefixer(flag.Names()[:1], ""))
		}
	default:
		for _, sub := range line.command.VisibleCommands() {
			candidates = append(candidates, sub.Name)
		}
	}
	_, err := io.WriteString(out, strings.Join(candidates, "\n"))
	return err
}
