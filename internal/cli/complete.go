package cli

import (
	"io"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// completionRequest follows the word under the cursor when a script asks what that may become.
const completionRequest = "--generate-bash-completion"

// completionScripts fall back to file names where there is no candidate.
var completionScripts = map[string]string{
	"bash": `_gossipdex_NAME() { COMPREPLY=($(compgen -W "$(NAME "${COMP_WORDS[@]:1:COMP_CWORD}" REQUEST)" -- "${COMP_WORDS[COMP_CWORD]}")); }
complete -o default -F _gossipdex_NAME NAME`,
	"zsh": `_gossipdex_NAME() { local -a found; found=($(NAME "${(@)words[2,CURRENT]}" REQUEST)); compadd -a found || _files; }
compdef _gossipdex_NAME NAME`,
	"fish": `complete -c NAME -a '(NAME (commandline -opc)[2..] "$(commandline -ct)" REQUEST)'`,
}

func completionFlag(shell *string) Flag {
	return Choice(shell, "completion", []string{"bash", "zsh", "fish"}, "print the script that completes this command in a shell")
}

func completionScript(shell, program string) string {
	return strings.NewReplacer("NAME", program, "REQUEST", completionRequest).Replace(completionScripts[shell])
}

// complete lists what may follow some words. The library knows subcommands and flags, but not a
// flag's choices. It gets only the subcommands, since after a "--" it would run the command, and it
// takes the word under the cursor from the process's own arguments.
func (p *parser) complete(app *urfave.App, words []string) error {
	line := p.split(words)
	if line.unfinished != nil {
		_, err := io.WriteString(app.Writer, strings.Join(line.unfinished.choices, "\n"))
		return err
	}
	app.EnableBashCompletion = true
	return app.Run(append(line.path, completionRequest))
}
