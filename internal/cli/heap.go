package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

// userTunesHeap reports whether the environment has said how to collect garbage.
func userTunesHeap() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// CollectOften suits a large heap almost without pointers, where a collection costs little and
// letting the heap double would cost much.
func CollectOften() { CollectAt(20) }

// growth is the percentage by which the heap may grow between collections, from the first on.
var growth = struct {
	sync.Mutex
	percent int
}{percent: 100}

// spareSmallRuns puts the first collection off from 4 MB to 32. Those before would be a fifth of a short run.
func spareSmallRuns() {
	if !userTunesHeap() {
		debug.SetGCPercent(800)
		afterCollection(applyGrowth)
	}
}

func applyGrowth() {
	growth.Lock()
	defer growth.Unlock()
	debug.SetGCPercent(growth.percent)
}

// CollectAt lets the heap grow by this percentage between collections.
func CollectAt(percent int) {
	growth.Lock()
	growth.percent = percent
	growth.Unlock()
	if !userTunesHeap() && liveBytes() > 0 {
		applyGrowth()
	}
}

// liveBytes is what the last collection kept, and 0 before the first.
func liveBytes() int64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return int64(live[0].Value.Uint64())
}

func afterCollection(do func()) { runtime.AddCleanup(new(*byte), func(do func()) { do() }, do) }

// HeapForBatches is SteadyHeap's room for a worker that reads and writes tables.
const HeapForBatches = 14 * table.BatchBytes

// SteadyHeap suits a command that streams, and holds at most about half of perWorker bytes for each
// worker. Left alone, the collector would follow every swell of the pipeline, so the longer the
// input, the higher the peak. The ceiling rises if the command turns out to hold more.
func SteadyHeap(perWorker int64) {
	if userTunesHeap() {
		return
	}
	CollectAt(300)
	keepRoom(perWorker*int64(max(2, parallel.Workers())), 0) // one worker has nearly as much in its pipeline
}

// keepRoom sets the ceiling, and raises it for what two collections in a row have kept.
func keepRoom(ceiling, liveBefore int64) {
	debug.SetMemoryLimit(ceiling)
	afterCollection(func() {
		live := liveBytes()
		keepRoom(max(ceiling, min(live, liveBefore)*3/2), live)
	})
}
