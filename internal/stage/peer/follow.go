package peer

import (
	"log/slog"
	"os"
	"sync"
	"time"

	"gossipdex/internal/files"
	"gossipdex/internal/share"
	"gossipdex/pkg/ingest"
)

// followInterval is how often a shared file is looked at while nobody asks.
const followInterval = 2 * time.Second

// retryFactor keeps the reading of a large, damaged file to a small part of the time.
const retryFactor = 10

// sharedFile is a table of signatures in memory, which is read again whenever its file has changed.
type sharedFile struct {
	Sharing
	log *slog.Logger

	mutex sync.Mutex
	// version is of the file before it was read, so that a change during the read shows next time.
	version files.Stamp
	held    *held
	err     error
	// retry is when a file that could not be read is tried again, though it looks the same.
	retry time.Time
}

// held is one version of the file.
type held struct {
	*share.Holding
	album album
}

// current gives what the file holds now. It waits for a read, as the table before that is out of date.
func (f *sharedFile) current() (*held, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	version, err := versionOf(f.Signatures)
	switch {
	case err != nil:
		f.fail(files.WithPath(f.Signatures, err))
	case version != f.version || f.err != nil && time.Now().After(f.retry):
		version.AwaitTick()
		f.read()
	}
	f.version = version
	return f.held, f.err
}

func versionOf(path string) (files.Stamp, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return files.Stamp{}, errIrregular
	}
	return files.StampOf(path)
}

func (f *sharedFile) read() {
	f.held = nil // or two tables would be in memory at once
	start := time.Now()
	holding, err := load(f.Signatures)
	if err != nil {
		f.retry = time.Now().Add(followInterval + retryFactor*time.Since(start))
		f.fail(err)
		return
	}
	holding.Publisher = f.Publisher
	f.held = &held{Holding: holding}
	f.err = nil
	if f.Photos != "" {
		f.held.album = newAlbum(f.Photos, holding.IDs, f.log)
	}
	f.log.Info("sharing", "publisher", f.Publisher, "signatures", len(holding.IDs))
}

func load(path string) (*share.Holding, error) {
	t, err := ingest.Open([]string{path}, nil, ingest.Options{Keywords: true})
	if err != nil {
		return nil, err
	}
	return share.Load(t)
}

// fail logs each new cause, except at the start, where the command ends with it.
func (f *sharedFile) fail(err error) {
	isFirstLook := f.version == files.Stamp{} && f.err == nil
	if !isFirstLook && (f.err == nil || f.err.Error() != err.Error()) {
		f.log.Warn("cannot share until the file is sound again; answers are incomplete", "cause", err)
	}
	f.held = nil
	f.err = err
}

// follow reads each change ahead of the queries, for as long as the program runs.
func (f *sharedFile) follow() {
	for range time.Tick(followInterval) {
		_, _ = f.current() // it logs what is wrong
	}
}
