package duplicates

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/internal/stage/extract"
)

// Folder is a folder of photos.
type Folder struct {
	// Path is as the user gave it, and resolved is absolute and without links.
	Path, resolved string
	// inner starts the ids that belong to the other folder, if that lies inside this one.
	inner string
}

// Folders checks one path or two. A file that lies in both would be listed as its own copy, and perhaps deleted for it,
// so a folder inside the other is left out of that one.
func Folders(paths []string) ([]Folder, error) {
	folders := make([]Folder, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s: not a folder", path)
		}
		resolved, err := resolve(path)
		if err != nil {
			return nil, files.WithPath(path, err)
		}
		folders[i] = Folder{Path: path, resolved: resolved}
	}
	if len(folders) == 1 {
		return folders, nil
	}
	if folders[0].resolved == folders[1].resolved {
		return nil, fmt.Errorf("%s and %s are the same folder; name it once", paths[0], paths[1])
	}
	for i := range folders {
		if below, err := filepath.Rel(folders[i].resolved, folders[1-i].resolved); err == nil && filepath.IsLocal(below) {
			folders[i].inner = filepath.ToSlash(below) + "/"
		}
	}
	return folders, nil
}

func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (f Folder) leavesOut(id string) bool { return f.inner != "" && strings.HasPrefix(id, f.inner) }

// isLink reports whether the way from the folder to an image passes a symbolic link.
func (f Folder) isLink(image extract.Image) bool {
	direct := filepath.Join(f.resolved, image.ID)
	resolved, err := filepath.EvalSymlinks(direct)
	return err == nil && resolved != direct
}
