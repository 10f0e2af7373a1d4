//go:build !windows

package files

import "os"

func unname(file *os.File) (*os.File, error) { return file, os.Remove(file.Name()) }
