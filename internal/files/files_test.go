package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(s string) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, s)
		return err
	}
}

// contents reads the members of a folder, archive or file by name.
func contents(path string, stdin io.Reader) (map[string]string, error) {
	all := map[string]string{}
	for m, err := range Members(path, stdin) {
		if err != nil {
			return nil, err
		}
		data, err := m.Read(1 << 20)
		if err != nil {
			return nil, err
		}
		all[m.Name] = string(data)
	}
	return all, nil
}

func expectFolder(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	got := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		must(t, err)
		got[entry.Name()] = string(data)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func gzipped(t *testing.T, data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	must(t, errors.Join(err, w.Close()))
	return out.Bytes()
}

func TestAnUnfinishedOutputLeavesNoTrace(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "out")
	must(t, Write(path, text("old")))

	failure := errors.New("failed")
	err := Write(path, func(out io.Writer) error { return errors.Join(text("new")(out), failure) })
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expectFolder(t, folder, map[string]string{"out": "old"})

	interrupted, err := Create(path)
	must(t, err)
	defer interrupted.Discard()
	DiscardAll()
	expectFolder(t, folder, map[string]string{"out": "old"})
}

func TestAnOutputKeepsLinksAndPermissions(t *testing.T) {
	folder := t.TempDir()
	target := filepath.Join(folder, "target")
	link := filepath.Join(folder, "link")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	must(t, os.Symlink(target, link))
	must(t, Write(link, text("new")))
	expectFolder(t, folder, map[string]string{"target": "new", "link": "new"})

	fresh := filepath.Join(folder, "fresh")
	usual := filepath.Join(folder, "usual")
	must(t, Write(fresh, text("")))
	must(t, os.WriteFile(usual, nil, 0o666))
	mode := func(path string) os.FileMode {
		info, err := os.Lstat(path)
		must(t, err)
		return info.Mode()
	}
	if mode(target) != 0o600 || mode(link).Type() != os.ModeSymlink || mode(fresh) != mode(usual) {
		t.Errorf("modes %v, %v and %v", mode(target), mode(link), mode(fresh))
	}
}

func TestADeviceIsWrittenInPlace(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, Write(fmt.Sprint("/dev/fd/", writer.Fd()), text("piped")))
	must(t, writer.Close())
	got, err := io.ReadAll(reader)
	if err != nil || string(got) != "piped" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFoldersAndArchivesGiveTheSameMembers(t *testing.T) {
	want := map[string]string{"a.txt": "one", "deep/er/b.txt": strings.Repeat("two", 500)}
	tree := fstest.MapFS{}
	for name, data := range want {
		tree[name] = &fstest.MapFile{Data: []byte(data)}
	}
	folder := t.TempDir()
	must(t, os.CopyFS(folder, tree))
	must(t, os.Symlink(folder, filepath.Join(folder, "deep", "loop")))
	if got, err := contents(folder, nil); err != nil || !maps.Equal(got, want) {
		t.Errorf("folder: got %v, %v", got, err)
	}

	var tarred, zipped bytes.Buffer
	tarWriter := tar.NewWriter(&tarred)
	zipWriter := zip.NewWriter(&zipped)
	must(t, errors.Join(tarWriter.AddFS(tree), tarWriter.Close(), zipWriter.AddFS(tree), zipWriter.Close()))
	for kind, data := range map[string][]byte{"tar": tarred.Bytes(), "tar.gz": gzipped(t, tarred.Bytes()), "zip": zipped.Bytes()} {
		if got, err := contents(Stdin, bytes.NewReader(data)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", kind, got, err)
		}
		cut := data[:len(data)/2]
		if _, err := contents(Stdin, bytes.NewReader(cut)); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("half a %s: got %v", kind, err)
		}
	}
}

func TestOnlyASystemsFoldersMayBeUnreadable(t *testing.T) {
	folder := t.TempDir()
	lock := func(name string) {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Join(path, "inner"), 0o755))
		must(t, os.WriteFile(filepath.Join(path, "a.jpg"), nil, 0o644))
		must(t, os.Chmod(path, 0))
		t.Cleanup(func() { must(t, os.Chmod(path, 0o755)) })
	}
	locked := []string{"$RECYCLE.BIN", ".Trash-0", "lost+found"}
	for _, name := range locked {
		lock(name)
	}
	var hidden []string
	for m, err := range Members(folder, nil) {
		must(t, err)
		if m.IsHidden() {
			hidden = append(hidden, m.Name)
		}
	}
	if !slices.Equal(hidden, locked) {
		t.Errorf("the hidden members are %q", hidden)
	}

	lock("!private")
	if _, err := os.ReadDir(filepath.Join(folder, "!private")); err == nil {
		return // this user may read anything
	}
	if _, err := contents(folder, nil); err == nil || !strings.Contains(err.Error(), "!private") {
		t.Errorf("got %v", err)
	}
}

func TestACompressedPipeCanBeReadAgain(t *testing.T) {
	want := bytes.Repeat([]byte("0123456789"), 1000)
	in, err := NewInput(bytes.NewReader(gzipped(t, want)))
	must(t, err)
	for range 2 {
		pass, err := in.Again()
		must(t, err)
		if got, err := io.ReadAll(pass); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %d bytes, %v", len(got), err)
		}
	}
}

func TestAMemberMayNotExpandPastItsLimit(t *testing.T) {
	m := Member{Open: openerOf(bytes.NewReader(gzipped(t, make([]byte, 1<<20+1))))}
	if data, err := m.Read(1 << 20); err == nil {
		t.Errorf("got %d bytes", len(data))
	}
}
