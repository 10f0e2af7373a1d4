package files

import (
	"fmt"
	"time"
)

// Stamp tells versions of a file apart without reading them, as git's index does. The size and the modification time
// are not enough: a program can put that time back, but not the change time.
type Stamp struct {
	size  int64
	inode uint64
	// modified and changed are in nanoseconds since 1970.
	modified, changed int64
}

func (s Stamp) String() string { return fmt.Sprint(s.size, s.inode, s.modified, s.changed) }

// AwaitTick returns once any further edit would give the file another stamp. A file system's clock moves in
// ticks, and an edit within the tick of the last keeps the file's times.
func (s Stamp) AwaitTick() {
	// Some file systems have no change time, and give the time of creation for it.
	for _, moment := range []time.Time{time.Unix(0, s.modified), time.Unix(0, s.changed)} {
		tick := 20 * time.Millisecond
		if moment.Nanosecond() == 0 {
			tick += 2 * time.Second // FAT's, the coarsest
		}
		if age := time.Since(moment); -tick < age && age < tick {
			time.Sleep(tick - age)
		}
	}
}
