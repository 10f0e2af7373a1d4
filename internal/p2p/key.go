package p2p

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/libp2p/go-libp2p/core/pnet"

	"gossipdex/internal/files"
	"gossipdex/pkg/freecore"
)

// Key is what all the peers of a network share. Its file is libp2p's swarm key, followed by a line
// with the filter settings, which are thus fixed before any peer runs.
type Key struct {
	secret pnet.PSK
	Shape  freecore.Shape
}

const (
	keyLayout = "/key/swarm/psk/1.0.0/\n/base16/\n%x\nbloom-bits %d hashes %d\n"
	// OwnerOnly is the mode of a file that holds a secret.
	OwnerOnly = 0o600
)

// NewKey draws the key of a new network.
func NewKey(shape freecore.Shape) Key {
	k := Key{make(pnet.PSK, 32), shape}
	rand.Read(k.secret)
	return k
}

// Text is the content of the key's file.
func (k Key) Text() string {
	return fmt.Sprintf(keyLayout, []byte(k.secret), k.Shape.BloomBits, k.Shape.Hashes)
}

// Fingerprint tells the key from others, and gives nothing of it away.
func (k Key) Fingerprint() string { return fmt.Sprintf("%.8x", sha256.Sum256(k.secret)) }

// Save writes a file that only its owner can read. It replaces none, as a network would be lost with its key.
func (k Key) Save(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, OwnerOnly)
	if err != nil {
		return files.WithPath(path, err)
	}
	_, err = file.WriteString(k.Text())
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path) // the first error is the one to tell
	}
	return files.WithPath(path, err)
}

// ReadKey reads a key's file.
func ReadKey(path string) (Key, error) {
	file, err := os.Open(path)
	if err != nil {
		return Key{}, files.WithPath(path, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 1024))
	if err != nil {
		return Key{}, files.WithPath(path, err)
	}
	k := Key{Shape: freecore.DefaultShape}
	_, err = fmt.Fscanf(bytes.NewReader(text), keyLayout, (*[]byte)(&k.secret), &k.Shape.BloomBits, &k.Shape.Hashes)
	if err != nil || len(k.secret) != 32 {
		return Key{}, fmt.Errorf("%s: it is not a network key (peer keygen makes one)", path)
	}
	return k, files.WithPath(path, k.Shape.Validate())
}
