package e2e

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md from the commands' help")

const (
	updateCommand = "go test ./e2e -run TestCommands/reference -update"
	referenceHead = "# Commands and flags\n\n" +
		"The [glossary](glossary.md) explains the terms. This page is generated from each command's `--help`, and a test fails when it is stale.\n" +
		"To change it, edit the help and run `" + updateCommand + "`.\n\n"
	sharedHead = "\n## Shared flags\n\n" +
		"Flags may stand before or after files, `--` ends them, and `-` is standard input. Square brackets list the values that a\n" +
		"flag takes. A switch that is on by default is turned off like this: `--count=false`. The exit status is 0 when done, 1 on\n" +
		"failure and 2 for wrong usage.\n\n"
)

var (
	subcommandList = regexp.MustCompile(`(?m)^Subcommands:\n(?:  .*\n)+`)
	// A flag's entry is its names, and its text on that line and on any that are indented further.
	flagEntry = regexp.MustCompile(`(?m)^  (-.*?)  +(.*(?:\n   .*)*)`)
	entryName = regexp.MustCompile(`(?m)^  ([^ ,]+)`)
	lineBreak = regexp.MustCompile(`\n +`)
)

// help is what a command or subcommand says of itself.
type help struct {
	name string
	// own is the text without the shared flags.
	own string
	// shared has the text of each shared flag, under its names.
	shared map[string]string
	// isGroup means that it has subcommands.
	isGroup bool
}

// checkReference compares docs/commands.md with the help of every command in cmd.
func checkReference(t *testing.T, root, bin string) {
	folders, err := os.ReadDir(filepath.Join(root, "cmd"))
	if err != nil {
		t.Fatal(err)
	}
	// Scripts read their settings from the environment, and are unpacked below HOME.
	env := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	var programs [][]help
	for _, folder := range folders {
		programs = append(programs, askForHelp(t, bin, env, folder.Name()))
	}
	path, page := filepath.Join(root, "docs", "commands.md"), reference(programs)
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, path) != page {
		t.Errorf("docs/commands.md is stale; run: %s", updateCommand)
	}
}

// askForHelp gives the help of a command, and then that of all its subcommands.
func askForHelp(t *testing.T, bin string, env []string, name string) []help {
	words := strings.Fields(name + " --help")
	command := exec.Command(filepath.Join(bin, words[0]), words[1:]...)
	command.Env = env
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s --help: %v", name, err)
	}
	own, sharedText, _ := strings.Cut(string(output), "\nShared flags:\n")
	shared := map[string]string{}
	for _, entry := range flagEntry.FindAllStringSubmatch(sharedText, -1) {
		shared[entry[1]] = lineBreak.ReplaceAllString(entry[2], " ")
	}
	subcommands := entryName.FindAllStringSubmatch(subcommandList.FindString(own), -1)
	all := []help{{name: name, own: strings.TrimSpace(own), shared: shared, isGroup: len(subcommands) > 0}}
	for _, subcommand := range subcommands {
		all = append(all, askForHelp(t, bin, env, name+" "+subcommand[1])...)
	}
	return all
}

// reference lays the page out. Each program is its own help, followed by that of its subcommands.
func reference(programs [][]help) string {
	var page strings.Builder
	page.WriteString(referenceHead + "| Command | Subcommands |\n|---|---|\n")
	for _, program := range programs {
		page.WriteString(contentsRow(program))
	}
	all := slices.Concat(programs...)
	everywhere, elsewhere := sharedFlags(all)
	page.WriteString(sharedHead + flagTable("Every command has", everywhere) + "\n" + flagTable("Where it is listed", elsewhere))
	for _, h := range all {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n```\n", h.name, h.own)
		var listed []string
		for _, names := range slices.Sorted(maps.Keys(h.shared)) {
			if elsewhere[names] != "" {
				listed = append(listed, "`"+strings.Fields(names)[0]+"`")
			}
		}
		if len(listed) > 0 {
			fmt.Fprintf(&page, "\n[Shared flags](#shared-flags): %s\n", strings.Join(listed, ", "))
		}
	}
	return page.String()
}

func contentsRow(program []help) string {
	links := make([]string, len(program))
	for i, h := range program {
		label := strings.TrimPrefix(h.name, program[0].name+" ")
		links[i] = fmt.Sprintf("[%s](#%s)", label, strings.ReplaceAll(h.name, " ", "-"))
	}
	return fmt.Sprintf("| %s | %s |\n", links[0], strings.Join(links[1:], ", "))
}

// sharedFlags parts those that every command has from the rest. Groups and scripts, which lack them, do not count.
func sharedFlags(all []help) (everywhere, elsewhere map[string]string) {
	everywhere, elsewhere = map[string]string{}, map[string]string{}
	for _, h := range all {
		maps.Copy(everywhere, h.shared)
	}
	for names, text := range everywhere {
		lacksIt := func(h help) bool { return !h.isGroup && len(h.shared) > 0 && h.shared[names] == "" }
		if slices.ContainsFunc(all, lacksIt) {
			elsewhere[names] = text
			delete(everywhere, names)
		}
	}
	return everywhere, elsewhere
}

func flagTable(heading string, flags map[string]string) string {
	rows := []string{"| " + heading + " | Meaning |\n|---|---|\n"}
	for _, names := range slices.Sorted(maps.Keys(flags)) {
		rows = append(rows, fmt.Sprintf("| `%s` | %s |\n", names, strings.ReplaceAll(flags[names], "|", `\|`)))
	}
	return strings.Join(rows, "")
}
