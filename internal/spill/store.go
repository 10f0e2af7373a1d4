// Package spill manages the memory of large sets of vectors: in huge pages while they fit, and
// mapped from a scratch file when they do not.
package spill

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"gossipdex/internal/files"
	"gossipdex/pkg/vec"
)

// segmentBytes is how much of the scratch file is mapped at a time.
const segmentBytes = 256 << 20

// Store keeps matrices within a budget of memory. Those past it are read from disk whenever they
// are used, through the same slices, so every algorithm gives the same result either way.
type Store struct {
	// budget is 0 for no limit.
	budget int
	inHeap int
	file   *os.File
	// The last segment starts at offset in the file, and has used bytes filled.
	offset, used int

	mutex    sync.Mutex
	segments [][]byte
	// otherFileBytes is the resident size of the program itself, and checked is when Trim last looked.
	otherFileBytes int
	checked        time.Time
}

// NewStore takes a budget in bytes, or 0 for no limit. What goes to disk stays until the process ends.
func NewStore(budget int) *Store { return &Store{budget: budget} }

// A quarter of the budget holds vectors and a sixth caches the file. The rest is for the garbage
// collector's slack, and for what algorithms note of each vector.
const heapShare, cacheShare = 4, 6

// Keep replaces the blocks that are past the budget by read-only copies on disk. Calls must not overlap.
func (s *Store) Keep(blocks vec.Blocks) error {
	for i, block := range blocks {
		data := block.Memory()
		if s.budget == 0 || len(data) == 0 || s.inHeap+len(data) <= s.budget/heapShare || !canMap {
			s.inHeap += len(data)
			continue
		}
		mapped, err := s.write(data)
		if err != nil {
			return files.WithPath("the scratch file for data past --memory (set TMPDIR to choose where)", err)
		}
		blocks[i] = block.Over(mapped)
	}
	return nil
}

// Budget is what NewStore was given.
func (s *Store) Budget() int { return s.budget }

// Replacing says that all the matrices kept so far are about to be replaced by others.
func (s *Store) Replacing() { s.inHeap = 0 }

// OnDisk reports whether anything went to disk.
func (s *Store) OnDisk() bool { return s.file != nil }

// write goes through the file rather than the mapping, where a full disk would be a crash.
func (s *Store) write(data []byte) (mapped []byte, err error) {
	if s.file == nil {
		s.file, err = files.Scratch()
		if err != nil {
			return nil, err
		}
		s.otherFileBytes = residentFileBytes()
		spilled.Store(s)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.segments) == 0 || s.used+len(data) > len(s.last()) {
		if len(s.segments) > 0 {
			s.offset += len(s.last())
		}
		segment, err := mapFile(s.file, s.offset, (len(data)/segmentBytes+1)*segmentBytes)
		if err != nil {
			return nil, err
		}
		mapInSmallSteps(segment)
		s.segments, s.used = append(s.segments, segment), 0
	}
	if _, err := s.file.WriteAt(data, int64(s.offset+s.used)); err != nil {
		return nil, err
	}
	const cacheLine = 64
	mapped = s.last()[s.used:][:len(data):len(data)]
	s.used += (len(data) + cacheLine - 1) &^ (cacheLine - 1)
	return mapped, nil
}

func (s *Store) last() []byte { return s.segments[len(s.segments)-1] }

// spilled is the latest store to use the disk. Resident size belongs to the whole process.
var spilled atomic.Pointer[Store]

// Trim drops mapped pages that are past their budget, and costs nearly nothing otherwise. Loops over
// many vectors call it as they go. The system would drop them too once memory ran short, but batch
// schedulers end a job by its resident size before that. A goroutine
// that did this on a timer would get a busy core too seldom to hold the budget.
func Trim() {
	s := spilled.Load()
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.checked) < time.Millisecond/2 {
		return
	}
	if residentFileBytes()-s.otherFileBytes > s.budget/cacheShare {
		for _, segment := range s.segments {
			drop(segment)
		}
	}
	s.checked = time.Now()
}
