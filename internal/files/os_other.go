//go:build !windows

package files

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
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
