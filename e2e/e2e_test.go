// Package e2e tests the commands as users run them. Each file in testdata is one script with its
// fixtures; see github.com/rogpeppe/go-internal/testscript for the language.
package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCommands(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	bin := build(t, root)
	t.Run("scripts", func(t *testing.T) { runScripts(t, root, bin) })
	t.Run("manual", func(t *testing.T) { runManual(t, root, bin) })
	t.Run("tutorials", func(t *testing.T) { runTutorials(t, root, bin) })
	t.Run("reference", func(t *testing.T) { checkReference(t, root, bin) })
}

func runScripts(t *testing.T, root, bin string) {
	shared, python := filepath.Join(root, "..", "shared"), os.Getenv("PYTHON")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("ROOT", root)
			env.Setenv("SHARED", shared)
			env.Setenv("PYTHON", python)
			return nil
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "shared":
				_, err := os.Stat(filepath.Join(shared, "data"))
				return err == nil, nil
			case "python":
				return python != "", nil
			}
			return false, fmt.Errorf("unknown condition %q", name)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"sh": shell, "status": status, "figure": figure},
	})
}

func build(t *testing.T, root string) (bin string) {
	// Looking at the sources tells go test's cache that the outcome depends on them.
	for _, folder := range []string{"cmd", "internal", "pkg", "datasets", "pipelines", "go.mod"} {
		err := filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	bin = t.TempDir()
	command := exec.Command("go", "build", "-o", bin, "./cmd/...")
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return bin
}

// shell is "sh 'A | B > C'": a pipeline that fails if any of its stages does.
func shell(ts *testscript.TestScript, negated bool, args []string) {
	if err := ts.Exec("bash", "-e", "-o", "pipefail", "-c", args[0]); (err != nil) != negated {
		ts.Fatalf("the pipeline gave: %v", err)
	}
}

// status is "status N COMMAND ARG…": the command must exit with status N and one line of error.
func status(ts *testscript.TestScript, _ bool, args []string) {
	exit, _ := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
	if exit == nil || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("the command gave %v, want exit status %s", exit, args[0])
	}
	if message := ts.ReadFile("stderr"); strings.Count(message, "\n") != 1 {
		ts.Fatalf("want one line on standard error, got %q", message)
	}
}

// figure is "figure KEY LOW HIGH": the JSON object on standard output must have KEY in that range.
func figure(ts *testscript.TestScript, _ bool, args []string) {
	var figures map[string]any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &figures))
	low, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	high, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	if value, ok := figures[args[0]].(float64); !ok || value < low || value > high {
		ts.Fatalf("%s is %v, want %g to %g", args[0], figures[args[0]], low, high)
	}
}
