package files

import (
	"os"
	"path/filepath"
)

// IsFolder reports whether a path that a user gave leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return path != Stdin && err == nil && info.IsDir()
}

// AreSame reports whether two paths lead to one file or folder.
func AreSame(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// LiesIn reports whether a path, which need not exist, is in a folder at any depth.
func LiesIn(path, folder string) bool {
	above := filepath.Dir(path)
	for !AreSame(above, folder) {
		parent := above + string(filepath.Separator) + ".." // not cleaned, so that links are followed
		if !IsFolder(parent) || AreSame(parent, above) {
			return false
		}
		above = parent
	}
	return true
}
