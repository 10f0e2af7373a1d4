// Package files reads compressed files, folders and archives, and makes scratch files and output
// files that appear whole or not at all.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// unfinished holds the temporary names of the outputs being written.
var unfinished sync.Map

// Output is a file being written. It takes its name only on Commit.
type Output struct {
	file      *os.File
	path      string // as the user gave it
	target    string // with links resolved
	temporary string // empty for a device or pipe, which is written in place
}

// Create starts the file at path. What is there already stays until Commit.
func Create(path string) (*Output, error) {
	o := &Output{path: path, target: path}
	existing, err := os.Stat(path)
	// The name of a descriptor leads to a file that the shell has opened, perhaps to append to it.
	if err == nil && (!existing.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")) {
		o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return o, o.wrap(err)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		o.target = resolved
	}
	o.temporary = filepath.Join(filepath.Dir(o.target), fmt.Sprintf(".gossipdex-%016x.part", rand.Uint64()))
	unfinished.Store(o.temporary, nil)
	if o.file, err = os.OpenFile(o.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, o.wrap(err)
	}
	if existing != nil {
		_ = o.file.Chmod(existing.Mode().Perm()) // some file systems have no modes
	}
	return o, nil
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

func (o *Output) wrap(err error) error { return WithPath(o.path, err) }

func (o *Output) Write(b []byte) (int, error) {
	n, err := o.file.Write(b)
	return n, o.wrap(err)
}

// Commit closes the file and gives it its name.
func (o *Output) Commit() error {
	err := o.file.Close()
	if err == nil && o.temporary != "" {
		err = os.Rename(o.temporary, o.target)
	}
	o.Discard()
	return o.wrap(err)
}

// Discard drops the file. It does nothing after Commit.
func (o *Output) Discard() {
	_ = o.file.Close()
	if _, pending := unfinished.LoadAndDelete(o.temporary); pending {
		_ = os.Remove(o.temporary)
	}
}

// DiscardAll drops every unfinished output, for a process that is about to be ended by a signal.
func DiscardAll() {
	for name := range unfinished.Range {
		_ = os.Remove(name.(string))
	}
}

// Scratch returns a temporary file that has no name, and so cannot outlive the process.
func Scratch() (*os.File, error) {
	file, err := os.CreateTemp("", "gossipdex-*")
	if err != nil {
		return nil, fmt.Errorf("making a scratch file (set TMPDIR to choose where): %w", err)
	}
	return unname(file)
}

// WithPath returns err as "path: cause", without the system call's name. It keeps nil.
func WithPath(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
