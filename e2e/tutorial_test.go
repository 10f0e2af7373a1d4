package e2e

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// tutorialStep is a block of commands, and the output that the page may show for it.
var tutorialStep = regexp.MustCompile("(?ms)^```sh tested\n(.*?)^```\n(?:\n```text output\n(.*?)^```)?")

func tutorials(t *testing.T, root string) []string {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "tutorials", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no tutorials:", err)
	}
	return pages
}

// runTutorials follows each as a reader would: in one shell, in an empty folder, with only the commands on the path.
func runTutorials(t *testing.T, root, bin string) {
	for _, page := range tutorials(t, root) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text := read(t, page)
			steps := tutorialStep.FindAllStringSubmatch(text, -1)
			if len(steps) == 0 || strings.Contains(tutorialStep.ReplaceAllString(text, ""), "```text output") {
				t.Fatal("it has no commands, or an output that does not follow its commands")
			}
			for i, printed := range follow(t, steps, bin) {
				wantOutput(t, steps[i][2], printed)
			}
		})
	}
}

// follow returns what each step printed.
func follow(t *testing.T, steps [][]string, bin string) (printed []string) {
	folder, logs := t.TempDir(), t.TempDir()
	logOf := func(step int) string { return filepath.Join(logs, fmt.Sprint(step)) }
	script := "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n"
	for i, step := range steps {
		script += fmt.Sprintf("{\n%s} >%q 2>&1\n", step[1], logOf(i))
	}
	const shownHost = "127.0.0.1"
	host := shownHost
	if runtime.GOOS == "linux" { // where any loopback address will do, so that the pages' ports need not be free
		host = fmt.Sprintf("127.1.%d.%d", rand.IntN(255), 1+rand.IntN(254))
	}

	ctx, cancel := context.WithTimeout(t.Context(), 6*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", strings.ReplaceAll(script, shownHost, host))
	shell.Cancel = func() error { return shell.Process.Signal(os.Interrupt) }
	shell.Dir, shell.Env = folder, homeAndPath(folder, bin)
	failure := shell.Run()

	for i := range steps {
		if text, err := os.ReadFile(logOf(i)); err == nil {
			printed = append(printed, strings.ReplaceAll(string(text), host, shownHost))
		}
	}
	if failure != nil {
		t.Fatalf("%v, after:\n%s", failure, strings.Join(printed, "\n"))
	}
	return printed
}

// wantOutput checks that each word and number that a page shows was printed.
func wantOutput(t *testing.T, shown, printed string) {
	t.Helper()
	token := regexp.MustCompile(`[\pL\pN_.]+`)
	got := token.FindAllString(printed, -1)
	for _, want := range token.FindAllString(shown, -1) {
		if !slices.ContainsFunc(got, func(got string) bool { return isAlike(got, want) }) {
			t.Errorf("the page shows\n%s\nbut %q is not in\n%s", shown, want, printed)
			return
		}
	}
}

// isAlike lets numbers differ by a quarter, as another processor learns another model.
func isAlike(got, want string) bool {
	x, xErr := strconv.ParseFloat(got, 64)
	y, yErr := strconv.ParseFloat(want, 64)
	return got == want || xErr == nil && yErr == nil && math.Abs(x-y) <= y/4
}
