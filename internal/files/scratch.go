package files

import (
	"fmt"
	"os"
)

// Scratch returns a temporary file that has no name, and so cannot outlive the process.
func Scratch() (*os.File, error) {
	file, err := os.CreateTemp("", "gossipdex-*")
	if err != nil {
		return nil, fmt.Errorf("making a scratch file (set TMPDIR to choose where): %w", err)
	}
	return deleteOnClose(file)
}
