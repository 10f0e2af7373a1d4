package files

import (
	"os"

	"golang.org/x/sys/windows"
)

// unname has the system delete the file when the process ends, as an open one cannot be removed.
func unname(file *os.File) (*os.File, error) {
	if err := file.Close(); err != nil {
		return nil, err
	}
	return os.OpenFile(file.Name(), os.O_RDWR|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0)
}
