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
}

// Folders checks one path or two.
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
	if len(folders) == 2 && folders[0].resolved == folders[1].resolved {
		return nil, fmt.Errorf("%s and %s are the same folder; name it once", paths[0], paths[1])
	}
	return folders, nil
}

// resolve gives an absolute path without links. filepath.Abs would take ".." back along a link to the working folder.
func resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = working + string(filepath.Separator) + path
	}
	return filepath.EvalSymlinks(path)
}

// route is one of the ways to a file. Linked folders give several, as does a folder that lies inside the other.
type route struct {
	extract.Image
	folder int
	// entry is the path that deleting the file would remove.
	entry string
	// isDirect says that no linked folder is on the way.
	isDirect bool
}

func (r route) isShorter(other route) bool {
	if r.isDirect != other.isDirect {
		return r.isDirect
	}
	return strings.Count(r.ID, "/") < strings.Count(other.ID, "/")
}

// routes lists the images that the folder's finder gives.
func (f Folder) routes(finder *extract.Finder, number int) (routes []route, err error) {
	for image, err := range finder.Images() {
		if err != nil {
			return nil, err
		}
		parent, err := resolve(filepath.Dir(image.Path))
		if err != nil {
			return nil, files.WithPath(image.Path, err)
		}
		routes = append(routes, route{
			Image: image, folder: number, entry: filepath.Join(parent, filepath.Base(image.Path)),
			isDirect: parent == filepath.Join(f.resolved, filepath.Dir(image.ID)),
		})
	}
	return routes, nil
}

// distinct keeps the shortest route to each file, which would otherwise be listed as its own copy, and perhaps deleted for it.
func distinct(routes []route) (kept []route) {
	shortest := map[string]int{}
	for i, r := range routes {
		if known, ok := shortest[r.entry]; !ok || r.isShorter(routes[known]) {
			shortest[r.entry] = i
		}
	}
	for i, r := range routes {
		if shortest[r.entry] == i {
			kept = append(kept, r)
		}
	}
	return kept
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == os.ModeSymlink
}
