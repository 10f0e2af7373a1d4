// Gossipdex runs the scripts that chain the other commands, from any folder and without a checkout.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/pipelines"
)

// scripts are those of pipelines that users run, by their names without ".sh".
var scripts = []cli.Command{
	{Name: "index", Summary: "make a folder of photos searchable, or bring its index up to date"},
	{Name: "search", Summary: "list the photos most like one, on this machine or on several"},
	{Name: "duplicates", Summary: "list the photos that are copies of each other"},
	{Name: "clusters", Summary: "cluster the rows of a table, and write a report"},
	{Name: "cluster", Summary: "try a network of real peers on this machine"},
	{Name: "demo", Summary: "show photo search and keyword search on a simulated network"},
	{Name: "synthetic", Summary: "replay the gossip paper's experiments on made-up points"},
	{Name: "holidays", Summary: "replay the gossip paper's experiments on photos"},
	{Name: "census90", Summary: "replay the gossip paper's experiment on a census"},
	{Name: "freecore", Summary: "replay the FreeCore paper's experiments on keyword search"},
}

func main() {
	args := os.Args[1:]
	if !isForScript(args) {
		os.Exit(cli.Main(command()))
	}
	if cli.AsksForCompletion(args) {
		return // the shell then offers file names
	}
	// Not through cli.Main, which would parse the script's flags and leave it a SIGPIPE that is ignored.
	status, err := runScript(args[0], args[1:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "gossipdex %s: %v\n", args[0], err)
		status = cli.Failed
	}
	os.Exit(status)
}

// isForScript reports whether args name a script, and ask neither for the version nor to complete that name.
func isForScript(args []string) bool {
	if len(args) == 2 && (args[1] == "--version" || args[1] == "-v" || cli.AsksForCompletion(args)) {
		return false
	}
	return len(args) > 0 && slices.ContainsFunc(scripts, func(c cli.Command) bool { return c.Name == args[0] })
}

func command() cli.Command {
	root := cli.Command{
		Name:    "gossipdex",
		Summary: "do a whole job, by a script that chains the other commands",
		Example: "gossipdex index photos/ index/\ngossipdex search index/ photo.jpg",
	}
	for _, script := range scripts {
		script.Run = func(*cli.Env) error { return cli.Usagef("put %s first, and its flags after it", script.Name) }
		root.Subcommands = append(root.Subcommands, script)
	}
	root.Subcommands = append(root.Subcommands, cli.Command{
		Name:    "scripts",
		Summary: "print the folder of these scripts, to source or copy them; edits there do not last",
		Example: `cp "$(gossipdex scripts)/synthetic.sh" mine.sh`,
		Traits:  cli.OwnsOutput,
		Run:     printFolder,
	})
	return root
}

func printFolder(env *cli.Env) error {
	if len(env.Args) > 0 || env.OutputPath != "" {
		return cli.Usagef("it takes no arguments, and no -o")
	}
	folder, err := unpack(pipelines.Files)
	if err != nil {
		return err
	}
	return env.Print(filepath.ToSlash(folder))
}

// runScript runs a script on the commands beside this one, and returns its exit status if it returns at all.
func runScript(name string, args []string) (int, error) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return 0, fmt.Errorf("it needs bash: %w", err)
	}
	folder, err := unpack(pipelines.Files)
	if err != nil {
		return 0, err
	}
	if err := preferOwnCommands(); err != nil {
		return 0, err
	}
	// By this, help.sh calls the script "gossipdex NAME" in its help and errors.
	if err := os.Setenv("GOSSIPDEX_LAUNCHED", "1"); err != nil {
		return 0, err
	}
	script := filepath.ToSlash(filepath.Join(folder, name+".sh"))
	return handOver(slices.Concat([]string{bash, script}, args))
}

// preferOwnCommands puts this program's folder first on the PATH, as other packages also have an extract or an encode.
func preferOwnCommands() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	self, err = filepath.EvalSymlinks(self)
	if err != nil {
		return err
	}
	return os.Setenv("PATH", filepath.Dir(self)+string(os.PathListSeparator)+os.Getenv("PATH"))
}
