//go:build !windows

package files

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

func deleteOnClose(file *os.File) (*os.File, error) { return file, os.Remove(file.Name()) }

// createPending returns a hidden file beside path, and what syncs it and renames it to path.
func createPending(path string) (file *os.File, commit func() error, err error) {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return nil, nil, err
	}
	return pending.File, pending.CloseAtomicallyReplace, nil
}

// Lock takes the exclusive lock of an open file, and calls onWait if another holds it. The lock
// lasts until all processes that share this opening of the file have closed it or ended.
func Lock(file *os.File, onWait func()) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if !errors.Is(err, syscall.EWOULDBLOCK) {
		return err
	}
	onWait()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
}

// StampOf follows links.
func StampOf(path string) (Stamp, error) {
	var info unix.Stat_t // whose fields, unlike those of syscall's, have the same names on all systems
	if err := unix.Stat(path, &info); err != nil {
		return Stamp{}, err
	}
	return Stamp{size: info.Size, inode: info.Ino, modified: info.Mtim.Nano(), changed: info.Ctim.Nano()}, nil
}
