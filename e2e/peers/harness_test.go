// Package peers tests the peer command with real processes, on loopback.
//
// With GOSSIPDEX_LONG=1 it also runs the long scenarios, which take some minutes. All then
// runs in a network namespace of its own, for which it needs Linux, unshare, nsenter and ip.
//
// With -race, peer is built with the race detector too, and a report from any process fails its test.
package peers

import (
	"bytes"
	"cmp"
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
	"runtime/debug"
	"slices"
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
	// A lab has a cache folder of its own, in which a script that builds the commands would start from nothing.
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err := cmp.Or(err, os.Setenv("GOCACHE", strings.TrimSpace(string(cache)))); err != nil {
		return 0, err
	}
	err = build("../../cmd/...")
	if err == nil && detectsRaces() {
		err = build("-race", "../../cmd/peer")
	}
	if err != nil {
		return 0, err
	}
	if os.Getenv(longVariable) == "" {
		return m.Run(), nil
	}
	inner := exec.Command("unshare", append([]string{"-rn", "sh", "-c", `ip link set lo up mtu 1500 && exec "$@"`, "-"}, os.Args...)...)
	inner.Env, inner.Stdout, inner.Stderr = append(os.Environ(), binVariable+"="+bin), os.Stdout, os.Stderr
	return 0, inner.Run()
}

func build(args ...string) error {
	output, err := exec.Command("go", append([]string{"build", "-o", bin}, args...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func detectsRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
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
	l.Cleanup(l.reportRaces)
	l.run("peer keygen -o net.key")
	return l
}

// raceLog is where the race detector writes, as a process that is killed has no status to tell by.
const raceLog = "race-report"

func (l *lab) reportRaces() {
	for _, name := range l.glob(raceLog + ".*") {
		l.Errorf("%s", l.read(name))
	}
}

// deadline is before go test's own, which would leave the processes running and their logs unseen.
func (l *lab) deadline() time.Time {
	const forCleanup = 10 * time.Second
	if end, isSet := l.Deadline(); isSet && time.Until(end) < patience+forCleanup {
		return end.Add(-forCleanup)
	}
	return time.Now().Add(patience)
}

// eventually asks again and again until nothing is amiss.
func (l *lab) eventually(amiss func() error) {
	l.Helper()
	deadline := l.deadline()
	for err := amiss(); err != nil; err = amiss() {
		if time.Now().After(deadline) {
			l.Fatal(err)
		}
		time.Sleep(250 * time.Millisecond)
	}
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

func (l *lab) glob(pattern string) []string {
	names, err := fs.Glob(os.DirFS(l.folder), pattern)
	check(l, err)
	return names
}

func (l *lab) write(name, text string) { check(l, os.WriteFile(l.path(name), []byte(text), 0o600)) }

func (l *lab) read(name string) []byte {
	data, err := os.ReadFile(l.path(name))
	check(l, err)
	return data
}

func (l *lab) command(line string) *exec.Cmd {
	c := exec.Command("bash", "-e", "-o", "pipefail", "-c", line)
	c.Dir, c.Env = l.folder, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "XDG_CONFIG_HOME="+l.folder, "XDG_CACHE_HOME="+l.folder)
	c.Env = append(c.Env, fmt.Sprintf("GORACE=atexit_sleep_ms=0 log_path=%q", l.path(raceLog)))
	return c
}

// needs skips the test unless a shell line works here.
func (l *lab) needs(what, line string) {
	l.Helper()
	if output, err := l.command(line).CombinedOutput(); err != nil {
		l.Skipf("it needs %s: %s", what, output)
	}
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
	// isDown says that the test has killed or paused it.
	isDown bool
}

var stackDump = regexp.MustCompile(`(?m)^goroutine \d+ `)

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
		p.kill()
		if stackDump.MatchString(p.log()) {
			l.Errorf("%s crashed", p.line)
		}
		if l.Failed() {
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
	p.isDown = true
}

func (p *process) pid() int { return p.command.Process.Pid }

// pause makes it silent, with its connections open.
func (p *process) pause() {
	p.run("kill -STOP %d; until grep -q '^State:.T' /proc/%[1]d/status; do sleep 0.01; done", p.pid())
	p.isDown = true
}

func (p *process) resume() {
	p.run("kill -CONT %d", p.pid())
	p.isDown = false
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
	for deadline := p.deadline(); ; time.Sleep(20 * time.Millisecond) {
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
