package fetch

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

// maxPartBytes bounds what an archive may unpack to, where the true size is not published.
const maxPartBytes = 8 << 30

// Options says where a set comes from and goes.
type Options struct {
	// Folder receives a folder for each part. By default it lies in the user's cache.
	Folder string
	// Only, if set, is the folder of the one part to fetch.
	Only string
	// From replaces the set's address: one mirror or local folder that holds the archives under
	// their usual names, or else the archives themselves.
	From []string
	// Progress starts a report on one download of total bytes, which is 0 if the server does not say.
	Progress func(archive string, total int64) (set func(done int64), finish func())
}

var errAbsent = errors.New("it holds none of the set's files")

// Fetch returns the path of each part, and fetches those that the folder lacks. A part appears only
// once it has passed its checks. Archives named one by one need not hold every part.
func Fetch(set Set, o Options) (paths []string, err error) {
	if o.Folder == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("%w; name a folder with -o", err)
		}
		o.Folder = filepath.Join(cache, "gossipdex", set.Name)
	}
	if err := os.MkdirAll(o.Folder, 0o777); err != nil {
		return nil, files.WithPath(o.Folder, err)
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(o.Folder, ".lock")).Lock()
	if err != nil {
		return nil, files.WithPath(o.Folder, err)
	}
	defer unlock()
	if len(o.From) == 0 {
		o.From = []string{set.Address}
	}
	for _, part := range set.Parts {
		if o.Only != "" && part.Folder != o.Only {
			continue
		}
		path, err := o.fetch(part)
		if err == nil {
			paths = append(paths, path)
		} else if !errors.Is(err, errAbsent) || o.isMirror() {
			return nil, err
		}
	}
	o.dropDownloads(o.From)
	if len(paths) == 0 {
		return nil, files.WithPath(redact(o.From...), errAbsent)
	}
	return paths, nil
}

func isRemote(source string) bool { return strings.Contains(source, "://") }

// redact lists sources for a message, without passwords or tokens.
func redact(sources ...string) string {
	shown := slices.Clone(sources)
	for i, source := range sources {
		if address, err := url.Parse(source); err == nil && isRemote(source) {
			address.User, address.RawQuery = nil, ""
			shown[i] = address.String()
		}
	}
	return table.Abridge(shown)
}

// isMirror reports whether From is a place that holds archives, rather than archives.
func (o Options) isMirror() bool {
	if len(o.From) > 1 {
		return false
	}
	if !isRemote(o.From[0]) {
		info, err := os.Stat(o.From[0])
		return err == nil && info.IsDir()
	}
	return !slices.Contains([]string{".zip", ".tar", ".tgz", ".txt"}, files.Extension(redact(o.From[0])))
}

func (o Options) sources(part Part) (sources []string, err error) {
	if !o.isMirror() {
		return o.From, nil
	}
	for _, archive := range part.Archives {
		source := filepath.Join(o.From[0], archive)
		if isRemote(o.From[0]) {
			source, err = url.JoinPath(o.From[0], archive)
			if err != nil {
				return nil, errAddress
			}
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (o Options) fetch(part Part) (string, error) {
	folder := filepath.Join(o.Folder, part.Folder)
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		path, err := part.check(folder)
		if err != nil {
			return "", fmt.Errorf("%s: %w; remove it to fetch it again", folder, err)
		}
		return path, nil
	}
	sources, err := o.sources(part)
	if err != nil {
		return "", err
	}
	archives := make([]string, len(sources))
	for i, source := range sources {
		archives[i], err = o.download(source)
		if err != nil {
			return "", files.WithPath(redact(source), err)
		}
	}
	staging := filepath.Join(o.Folder, ".unpacking")
	defer os.RemoveAll(staging)
	path, err := part.unpack(archives, staging)
	_, isDiskFault := errors.AsType[diskError](err)
	isWrong := err != nil && !errors.Is(err, errAbsent)
	if !isDiskFault && (o.isMirror() || isWrong) {
		o.dropDownloads(sources) // they are used up, or wrong and must not be resumed
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", redact(sources...), err)
	}
	return folder + strings.TrimPrefix(path, staging), os.Rename(staging, folder)
}
