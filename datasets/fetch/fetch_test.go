package fetch

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const content = "caseid,a\n1,2\n"

// smallSet has no address, so that no test can leave this machine.
func smallSet() Set {
	return Set{Parts: []Part{{
		Folder: "table", Archives: []string{"a+b.zip"}, Keep: `data\.txt`, Files: 1, Bytes: int64(len(content)),
		SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content))),
	}}}
}

func zipOf(namesAndContents ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(namesAndContents, 2) {
		member, _ := w.Create(pair[0]) // memory cannot fail
		_, _ = io.WriteString(member, pair[1])
	}
	_ = w.Close()
	return out.Bytes()
}

var archive = zipOf("readme", "x", "in/data.txt", content)

func options(folder, from string) Options {
	return Options{Folder: folder, From: []string{from}, Progress: func(string, int64) (func(int64), func()) { return func(int64) {}, func() {} }}
}

func mustFetch(t *testing.T, folder, from string) {
	t.Helper()
	paths, err := Fetch(smallSet(), options(folder, from))
	if err != nil || !slices.Equal(paths, []string{filepath.Join(folder, "table", "data.txt")}) {
		t.Fatalf("got %v, %v", paths, err)
	}
	if got, err := os.ReadFile(paths[0]); string(got) != content {
		t.Errorf("got %q, %v", got, err)
	}
	if left, _ := filepath.Glob(filepath.Join(folder, ".[du]*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

// serve answers the first requests with the given handlers and later ones properly. It returns
// the ranges that were asked for so far.
func serve(t *testing.T, first ...http.HandlerFunc) (address string, ranges func() []string) {
	var mutex sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		asked = append(asked, r.Header.Get("Range"))
		n := len(asked)
		mutex.Unlock()
		switch {
		case r.URL.Path != "/mirror/a+b.zip":
			http.NotFound(w, r)
		case n <= len(first):
			first[n-1](w, r)
		default:
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(archive))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/mirror", func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(asked)
	}
}

func sending(body []byte, claimed int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(claimed))
		_, _ = w.Write(body)
	}
}

func TestResumesAndCaches(t *testing.T) {
	busy := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }
	mirror, ranges := serve(t, sending(archive[:100], len(archive)), busy)
	folder := t.TempDir()
	if _, err := Fetch(smallSet(), options(folder, mirror)); err == nil || !strings.Contains(err.Error(), "503") {
		t.Fatalf("got %v", err)
	}
	mustFetch(t, folder, mirror)
	mustFetch(t, folder, mirror)
	if got := ranges(); !slices.Equal(got, []string{"bytes=0-", "bytes=100-", "bytes=100-"}) {
		t.Errorf("asked for %v", got)
	}
}

func TestAServerThatIgnoresRanges(t *testing.T) {
	mirror, _ := serve(t, sending(archive[:100], len(archive)), sending(archive, len(archive)))
	mustFetch(t, t.TempDir(), mirror+"/a+b.zip")
}

func TestWrongArchivesLeaveNothing(t *testing.T) {
	for want, wrong := range map[string][]byte{
		"SHA-256":                       zipOf("data.txt", strings.ToUpper(content)),
		"larger than the published":     zipOf("data.txt", content+"x"),
		"would leave the target folder": zipOf("../../data.txt", content),
		"none of the set's files":       []byte("<html>moved</html>"),
		"cut short":                     archive[:100],
	} {
		mirror, _ := serve(t, sending(wrong, len(wrong)))
		root := t.TempDir()
		folder := filepath.Join(root, "set")
		_, err := Fetch(smallSet(), options(folder, strings.Replace(mirror, "://", "://me:secret@", 1)))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
		if left, _ := filepath.Glob(filepath.Join(root, "*", "[a-z]*")); left != nil {
			t.Errorf("%s: left behind: %v", want, left)
		}
		mustFetch(t, folder, mirror)
	}
}

func TestFTPResumes(t *testing.T) {
	listen := func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		return listener
	}
	control, data := listen(), listen()
	starts := make(chan int, 2)
	go func() {
		for _, end := range []int{100, len(archive)} {
			if connection, err := control.Accept(); err == nil {
				answerFTP(connection, data, archive[:end], starts)
			}
		}
	}()
	mustFetch(t, t.TempDir(), "ftp://"+control.Addr().String()+"/pub/")
	if first, second := <-starts, <-starts; first != 0 || second != 100 {
		t.Errorf("the transfers started at %d and %d", first, second)
	}
}

// answerFTP serves one client, whom it gives only sent of the archive.
func answerFTP(control net.Conn, data net.Listener, sent []byte, starts chan<- int) {
	defer control.Close()
	replies := map[string]string{
		"USER": "331 password", "PASS": "230 in", "TYPE": "200 binary", "REST": "350 ready", "FEAT": "500 none", "RETR": "226 done",
		"SIZE": fmt.Sprint("213 ", len(archive)), "EPSV": fmt.Sprintf("229 passive (|||%d|)", data.Addr().(*net.TCPAddr).Port),
	}
	fmt.Fprint(control, "220 hello\r\n")
	start := 0
	for lines := bufio.NewScanner(control); lines.Scan(); {
		verb, argument, _ := strings.Cut(lines.Text(), " ")
		if verb == "REST" {
			start, _ = strconv.Atoi(argument)
		}
		if verb == "RETR" {
			connection, err := data.Accept()
			if err != nil {
				return
			}
			starts <- start
			fmt.Fprint(control, "150 sending\r\n")
			_, _ = connection.Write(sent[start:])
			connection.Close()
		}
		fmt.Fprint(control, replies[verb]+"\r\n")
	}
}
