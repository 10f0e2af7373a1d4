package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

type file struct {
	name    string
	content []byte
}

// unpack returns a folder that holds the files, in the user's cache or else among the temporary files.
func unpack(from fs.FS) (string, error) {
	files, err := readAll(from)
	if err != nil {
		return "", err
	}
	if cache, err := os.UserCacheDir(); err == nil {
		if folder, err := unpackBelow(cache, files); err == nil {
			return folder, nil
		}
	}
	folder, err := unpackBelow(os.TempDir(), files)
	if err != nil {
		return "", fmt.Errorf("cannot unpack the scripts into the cache, nor into TMPDIR: %w", err)
	}
	return folder, nil
}

func readAll(from fs.FS) ([]file, error) {
	var files []file
	err := fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(from, name)
		files = append(files, file{name, content})
		return err
	})
	return files, err
}

// unpackBelow names the folder by its contents, so that no release changes the scripts that another is running.
func unpackBelow(parent string, files []file) (string, error) {
	private, err := filepath.Abs(filepath.Join(parent, fmt.Sprintf("gossipdex-scripts-%d", os.Geteuid())))
	if err != nil {
		return "", err
	}
	if err := makePrivate(private); err != nil {
		return "", err
	}
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintf(sum, "%q %d %s", f.name, len(f.content), f.content)
	}
	folder := filepath.Join(private, fmt.Sprintf("%.8x", sum.Sum(nil)))
	for _, f := range files {
		if err := f.restoreIn(folder); err != nil {
			return "", err
		}
	}
	return folder, nil
}

// makePrivate makes a folder that no other user can enter, or checks that the one there is such.
func makePrivate(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	if !info.IsDir() || !isPrivate(info) {
		return fmt.Errorf("%s: not a folder of yours alone", folder)
	}
	return nil
}

// restoreIn writes the file unless it is there and unchanged. It appears whole, so runs at the same time need no lock.
func (f file) restoreIn(folder string) error {
	path := filepath.Join(folder, filepath.FromSlash(f.name))
	if found, err := os.ReadFile(path); err == nil && bytes.Equal(found, f.content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	part, err := os.CreateTemp(filepath.Dir(path), ".part-")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	_, err = part.Write(f.content)
	if err := errors.Join(err, part.Chmod(f.mode()), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), path)
}

// mode lets a copy of a script run by its name.
func (f file) mode() fs.FileMode {
	if bytes.HasPrefix(f.content, []byte("#!")) {
		return 0o755
	}
	return 0o644
}
