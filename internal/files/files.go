// Package files reads compressed files, folders and archives, and makes scratch files and output
// files that appear whole or not at all.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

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

// ErrCutShort says that a file ends before its content does.
var ErrCutShort = errors.New("the file is cut short")

// CutShort rewords io.ErrUnexpectedEOF, and keeps any other error.
func CutShort(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutShort
	}
	return err
}
