package learn

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"gossipdex/internal/files"
	"gossipdex/internal/p2p"
	"gossipdex/pkg/privacy"
)

// Seat is a peer's place in one job, and its privacy.Ledger. It is kept in a file that is named after the job's
// terms and the peer's data, so a peer gets it back only if it starts again on the same.
type Seat struct {
	mutex sync.Mutex
	path  string // empty if the seat is kept in memory only
	lock  *flock.Flock
	record
	// failure is why the file could not be written.
	failure error
}

type record struct {
	// Seed is the source of the seat's name and of the peer's noise.
	Seed []byte `json:"seed"`
	// Company names the job's seats, once it has started.
	Company []string           `json:"company"`
	Spent   map[string]float64 `json:"spent"`
}

// NewSeat is one that no restart can get back.
func NewSeat() *Seat {
	s := &Seat{record: record{Seed: make([]byte, 32), Spent: map[string]float64{}}}
	rand.Read(s.Seed)
	return s
}

// OpenSeat takes up the seat that an unfinished run has left in the user's cache, or else a new one.
func OpenSeat(key p2p.Key, agreed map[string]string, digest []byte) (*Seat, error) {
	const ownerOnly = 0o700
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(cache, "gossipdex", "seats")
	if err := os.MkdirAll(folder, ownerOnly); err != nil {
		return nil, files.WithPath(folder, err)
	}
	job := sha256.Sum256(fmt.Appendf(nil, "%s %q %x", key.Fingerprint(), terms(agreed).withVersion(), digest))
	s := NewSeat()
	// Peers on one machine may hold equal data.
	for twin, isLocked := 0, false; !isLocked; twin++ {
		s.path = filepath.Join(folder, fmt.Sprintf("%.16x-%d.json", job, twin))
		s.lock = flock.New(s.path + ".lock")
		if isLocked, err = s.lock.TryLock(); err != nil {
			return nil, files.WithPath(s.lock.Path(), err)
		}
	}
	if err := s.load(); err != nil {
		_ = s.lock.Unlock()
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return s, nil
}

func (s *Seat) load() error {
	text, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		// It is saved now, as others may count this seat before this peer starts.
		return errors.Join(s.save(), os.Chmod(s.path, p2p.OwnerOnly))
	} else if err != nil {
		return err
	}
	var kept record
	if err := json.Unmarshal(text, &kept); err != nil || len(kept.Seed) != len(s.Seed) || kept.Spent == nil {
		return errors.New("the record of an unfinished run is damaged; delete it to start as a new peer, with a new budget")
	}
	s.record = kept
	return nil
}

func (s *Seat) save() error {
	if s.path == "" {
		return nil
	}
	err := files.Write(s.path, func(w io.Writer) error { return json.NewEncoder(w).Encode(s.record) })
	s.failure = errors.Join(s.failure, err)
	return err
}

// Close forgets a job that is over or never began, whose secret then exists nowhere. Otherwise the file stays for a restart.
func (s *Seat) Close(isOver bool) {
	if s.path == "" {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if isOver || s.Company == nil {
		_ = os.Remove(s.path) // one that stays makes a later run more careful, no more
	}
	_ = os.Remove(s.lock.Path())
	_ = s.lock.Unlock()
}

// Secret implements privacy.Ledger.
func (s *Seat) Secret() []byte { return s.Seed }

// Charges implements privacy.Ledger.
func (s *Seat) Charges() map[string]float64 { return s.Spent }

// Prior implements privacy.Ledger.
func (*Seat) Prior() privacy.Prior { return privacy.Prior{} }

// Charge implements privacy.Ledger.
func (s *Seat) Charge(question string, cost float64) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.Spent[question] = cost
	err := s.save()
	if err != nil {
		delete(s.Spent, question)
	}
	return err
}

func (s *Seat) err() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.failure
}

// name tells nothing of the data.
func (s *Seat) name() string { return fmt.Sprintf("%.8x", sha256.Sum256(s.Seed)) }

// id stands for the seat in a round's list of nodes.
func (s *Seat) id() uint32 {
	sum := sha256.Sum256(s.Seed)
	return binary.LittleEndian.Uint32(sum[:]) | 1
}

// areOfOneJob reports whether two lists of seats can be: together they have no more than a job of so many
// nodes, or than the longer, as all who are there when a job starts get a seat.
func areOfOneJob(a, b []string, nodes int) bool {
	return len(union(a, b)) <= max(nodes, len(a), len(b))
}

// begin starts a job in some company, before any charge. If that is the unfinished job again, its charges stand.
func (s *Seat) begin(company []string, nodes int) (isResumed bool) {
	isResumed = s.Company != nil && areOfOneJob(s.Company, company, nodes)
	if !isResumed {
		s.Company = nil
		clear(s.Spent)
	}
	s.admit(company)
	return isResumed
}

// admit adds to the company.
func (s *Seat) admit(seats []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if all := union(s.Company, seats); len(all) > len(s.Company) {
		s.Company = all
		_ = s.save() // err tells
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
