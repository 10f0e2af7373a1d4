package peer

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"gossipdex/internal/files"
)

// OwnPublisher is the name under which this account publishes unless it gives another. It is the host's
// name with a random ending, as host names repeat, and is kept in the account's settings.
func OwnPublisher() (string, error) {
	settings, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("give --publisher: %w", err)
	}
	path := filepath.Join(settings, "gossipdex", "publisher")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createPublisher(path); err == nil || errors.Is(err, fs.ErrExist) {
			text, err = os.ReadFile(path)
		}
	}
	name := strings.TrimSpace(string(text))
	if err == nil && name == "" {
		err = errors.New("it holds no name")
	}
	return name, files.WithPath(path, err)
}

// OwnSharer is the name under which a server shares unless it is given another. It depends on where the server's
// folder is, and not on what that holds, so several servers of an account differ and one that was emptied does not.
func OwnSharer(folder string) (string, error) {
	account, accountErr := OwnPublisher()
	path, pathErr := filepath.Abs(folder)
	return fmt.Sprintf("%s-%08x", account, uint32(xxh3.HashString(path))), cmp.Or(accountErr, pathErr)
}

// createPublisher links a finished file into place, so that of several first runs all read the same name.
func createPublisher(path string) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	name := host + "-" + strings.ToLower(rand.Text()[:8])
	draft := path + "." + name
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(name+"\n"), 0o600); err != nil {
		return err
	}
	return os.Link(draft, path)
}
