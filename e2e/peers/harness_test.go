// Package peers tests the peer command with real processes, on loopback.
//
// With GOSSIPDEX_LONG=1 it also runs the scenarios of docs/peers.md, which take some minutes. All then
// runs in a network namespace of its own, for which it needs Linux, unshare, nsenter and ip.
package peers

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const longVariable, binVariable = "GOSSIPDEX_LONG", "GOSSIPDEX_TEST_BIN"

// bin holds the commands.
var bin = os.Getenv(binVariable)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "12") // the tests mostly wait; the command line still overrides it
	if bin != "" {                      // in the namespace
		os.Exit(m.Run())
	}
	status, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func buildAndRun(m *testing.M) (status int, err error) {
	if bin, err = os.MkdirTemp("", "peers"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(bin)
	if output, err := exec.Command("go", "build", "-o", bin, "../../cmd/...").CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, output)
	}
	if os.Getenv(longVariable) == "" {
		return m.Run(), nil
	}
	inner := exec.Command("unshare", append([]string{"-rn", "sh", "-c", `ip link set lo up mtu 1500 && exec "$@"`, "-"}, os.Args...)...)
	inner.Env, inner.Stdout, inner.Stderr = append(os.Environ(), binVariable+"="+bin), os.Stdout, os.Stderr
	return 0, inner.Run()
}

// patience is far more than anything takes, even on a busy machine.
const patience = 10 * time.Minute

// lab is a folder with a network's key, in which commands run.
type lab struct {
	*testing.T
	folder string
	// host is an address of its own, so that no peer dials another program on a port that was freed.
	host  string
	ports int
}

var labs atomic.Int32

func newLab(t *testing.T) *lab {
	// Looking at the sources tells go test's cache that the outcome depends on them.
	for _, folder := range []string{"../../cmd", "../../internal", "../../pkg"} {
		check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		}))
	}
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has all of 127.0.0.0/8")
	}
	l := &lab{T: t, folder: t.TempDir(), host: fmt.Sprintf("127.%d.%d.%d", 1+rand.IntN(250), rand.IntN(250), labs.Add(1)), ports: 4000}
	l.run("peer keygen -o net.key")
	return l
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l *lab) newAddress() string {
	l.ports++
	return fmt.Sprint(l.host, ":", l.ports)
}

func (l *lab) path(name string) string { return filepath.Join(l.folder, name) }

func (l *lab) write(name, text string) { check(l, os.WriteFile(l.path(name), []byte(text), 0o600)) }

func (l *lab) read(name string) []byte {
	data, err := os.ReadFile(l.path(name))
	check(l, err)
	return data
}

func (l *lab) command(line string) *exec.Cmd {
	c := exec.Command("bash", "-e", "-o", "pipefail", "-c", line)
	c.Dir, c.Env = l.folder, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "XDG_CONFIG_HOME="+l.folder)
	return c
}

// run gives the output of a shell line that must succeed.
func (l *lab) run(format string, args ...any) string {
	l.Helper()
	var out, notes bytes.Buffer
	c := l.command(fmt.Sprintf(format, args...))
	if c.Stdout, c.Stderr = &out, &notes; c.Run() != nil {
		l.Fatalf("%s failed:\n%s", c.Args[len(c.Args)-1], &notes)
	}
	return out.String()
}

// figures gives what a line that ends in evaluate prints.
func (l *lab) figures(format string, args ...any) func(key string) float64 {
	l.Helper()
	var all map[string]any
	check(l, json.Unmarshal([]byte(l.run(format+" --format jsonl", args...)), &all))
	return func(key string) float64 { return all[key].(float64) }
}

// process is a command in the background.
type process struct {
	*lab
	line, logName string
	command       *exec.Cmd
	ended         chan struct{}
}

func (l *lab) start(format string, args ...any) *process {
	log, err := os.CreateTemp(l.folder, "log")
	check(l, err)
	defer log.Close()
	p := &process{lab: l, line: fmt.Sprintf(format, args...), logName: filepath.Base(log.Name()), ended: make(chan struct{})}
	p.command = l.command("exec " + p.line)
	p.command.Stderr = log
	check(l, p.command.Start())
	go func() {
		_ = p.command.Wait() // ProcessState has the outcome
		close(p.ended)
	}()
	l.Cleanup(func() {
		if p.kill(); l.Failed() {
			l.Logf("%s\n%s", p.line, p.log())
		}
	})
	return p
}

func (p *process) log() string { return string(p.read(p.logName)) }

// kill sends SIGKILL.
func (p *process) kill() {
	if err := p.command.Process.Kill(); !errors.Is(err, os.ErrProcessDone) {
		check(p, err)
	}
	<-p.ended
}

func (p *process) again() *process { return p.start("%s", p.line) }

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// until waits for the log to be as wanted.
func (p *process) until(what string, holds func(log string) bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		hasEnded := p.hasEnded()
		if holds(p.log()) {
			return
		}
		if hasEnded || time.Now().After(deadline) {
			p.Fatalf("%s: never %s", p.line, what)
		}
	}
}

func (p *process) says(pattern string) {
	p.Helper()
	p.until("said "+pattern, regexp.MustCompile(pattern).MatchString)
}

func (p *process) exits(status int) {
	p.Helper()
	p.until("ended", func(string) bool { return p.hasEnded() })
	if got := p.command.ProcessState.ExitCode(); got != status {
		p.Fatalf("%s: exit status %d, want %d", p.line, got, status)
	}
}

// fails runs a command that must end with status 1, and name a cause.
func (l *lab) fails(cause, format string, args ...any) {
	l.Helper()
	p := l.start(format, args...)
	p.exits(1)
	p.says(cause)
}

func (l *lab) wantSame(what, got, want string) {
	l.Helper()
	if got != want || strings.TrimSpace(want) == "" {
		l.Fatalf("%s:\n%.2000s\nwant:\n%.2000s", what, got, want)
	}
}
