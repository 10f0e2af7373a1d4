package files

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// unfinished holds the temporary names of the outputs being written.
var unfinished sync.Map

// Output is a file being written. It takes its name only on Commit, once its bytes are on disk.
type Output struct {
	file   *os.File
	path   string // as the user gave it
	commit func() error
}

// Create starts the file at path. What is there already stays until Commit, and lends its
// permissions. A link is followed; a device or pipe is written in place.
func Create(path string) (*Output, error) {
	existing, statErr := os.Stat(path)
	// The name of a descriptor leads to a file that the shell has opened, perhaps to append to it.
	isDescriptor := strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
	if statErr == nil && (isDescriptor || !existing.Mode().IsRegular()) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return &Output{file, path, file.Close}, WithPath(path, err)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	file, commit, err := createPending(target)
	if err != nil {
		return nil, WithPath(path, err)
	}
	unfinished.Store(file.Name(), nil)
	if statErr == nil {
		_ = file.Chmod(existing.Mode().Perm()) // some file systems have no modes
	}
	return &Output{file, path, commit}, nil
}

// Write makes the file at path from what fill writes, or leaves the path alone if that fails.
func Write(path string, fill func(io.Writer) error) error {
	out, err := Create(path)
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := fill(out); err != nil {
		return err
	}
	return out.Commit()
}

func (o *Output) Write(b []byte) (int, error) {
	n, err := o.file.Write(b)
	return n, WithPath(o.path, err)
}

// Commit syncs and closes the file, and gives it its name.
func (o *Output) Commit() error {
	defer o.Discard()
	return WithPath(o.path, o.commit())
}

// Discard drops the file. It does nothing after Commit.
func (o *Output) Discard() {
	_ = o.file.Close()
	if _, pending := unfinished.LoadAndDelete(o.file.Name()); pending {
		_ = os.Remove(o.file.Name())
	}
}

// DiscardAll drops every unfinished output, for a process that is about to be ended by a signal.
func DiscardAll() {
	for name := range unfinished.Range {
		_ = os.Remove(name.(string))
	}
}
