//go:build unix

package spill

import (
	"os"

	"golang.org/x/sys/unix"
)

const canMap = true

// mapFile maps part of a file, which grows to hold it, for the life of the process.
func mapFile(file *os.File, offset, length int) ([]byte, error) {
	if err := file.Truncate(int64(offset + length)); err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), int64(offset), length, unix.PROT_READ, unix.MAP_SHARED)
}
