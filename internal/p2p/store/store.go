// Package store keeps a peer's part of a FreeCore index in a bbolt file, in a form that replicas can
// merge in any order: of two entries for one record, the higher priority wins, and a tombstone beats all.
// So a stamp that was removed is never added again.
package store

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"gossipdex/internal/files"
)

var entriesBucket, metaBucket = []byte("entries"), []byte("notes")

// Store is an open file. Goroutines may share it.
type Store struct{ db *bolt.DB }

// Open makes the folder and the file in it if need be. A file that was made for another network is refused.
func Open(folder, network string) (*Store, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, files.WithPath(folder, err)
	}
	path := filepath.Join(folder, "index.db")
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: 3 * time.Second, NoFreelistSync: true, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s: another peer is using it; give each its own --data", folder)
	}
	if err != nil {
		return nil, files.WithPath(path, err)
	}
	db.MaxBatchDelay = time.Millisecond
	if err := db.Update(func(tx *bolt.Tx) error { return prepare(tx, []byte(network)) }); err != nil {
		return nil, errors.Join(files.WithPath(path, err), db.Close())
	}
	return &Store{db}, nil
}

func prepare(tx *bolt.Tx, network []byte) error {
	if meta := tx.Bucket(metaBucket); meta != nil {
		if !bytes.Equal(meta.Get([]byte("network")), network) {
			return errors.New("it belongs to a network with another key, other filter settings or another version")
		}
		return nil
	}
	if _, err := tx.CreateBucket(entriesBucket); err != nil {
		return err
	}
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	seed := make([]byte, 32)
	rand.Read(seed)
	return errors.Join(meta.Put([]byte("network"), network), putMeta(tx, Seed, seed))
}

// Close waits for the transactions under way.
func (s *Store) Close() error { return s.db.Close() }

// Seed names the metadata that holds 32 random bytes that were drawn with the file.
const Seed = "seed"

// SetMeta keeps a value under a name, as JSON.
func (s *Store) SetMeta(name string, value any) error {
	return s.db.Update(func(tx *bolt.Tx) error { return putMeta(tx, name, value) })
}

func putMeta(tx *bolt.Tx, name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return tx.Bucket(metaBucket).Put([]byte(name), text)
}

// Meta reads what SetMeta kept, or leaves value alone if there is none.
func (s *Store) Meta(name string, value any) error {
	return s.db.View(func(tx *bolt.Tx) error {
		if text := tx.Bucket(metaBucket).Get([]byte(name)); text != nil {
			return json.Unmarshal(text, value)
		}
		return nil
	})
}

// View reads from one state of the store.
func (s *Store) View(read func(*Lists) error) error {
	return s.db.View(func(tx *bolt.Tx) error { return read(newLists(tx)) })
}

// Update returns once the changes are on disk, with the entries that the other replicas need. It
// may call change more than once, of which only the last counts.
func (s *Store) Update(change func(*Lists) error) (written []Entry, err error) {
	err = s.db.Batch(func(tx *bolt.Tx) error {
		lists := newLists(tx)
		err := change(lists)
		written = lists.written
		return err
	})
	return written, err
}

// Each visits the entries in order of key. It holds no transaction for long, so it may miss those
// written meanwhile. An entry's payload lasts only for its visit; between runs of entries it calls pause.
func (s *Store) Each(visit func(Entry), pause func() error) error {
	const runBytes = 1 << 20
	for from := []byte{}; from != nil; {
		err := s.db.View(func(tx *bolt.Tx) error {
			cursor := tx.Bucket(entriesBucket).Cursor()
			key, value := cursor.Seek(from)
			for size := 0; key != nil && size < runBytes; key, value = cursor.Next() {
				visit(entryOf(key, value))
				size += len(key) + len(value)
			}
			from = bytes.Clone(key)
			return nil
		})
		if err == nil {
			err = pause()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
