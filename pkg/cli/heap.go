package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"gossipdex/pkg/parallel"
	"gossipdex/pkg/table"
)

// userTunesHeap reports whether the environment has said how to collect garbage.
func userTunesHeap() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// CollectOften suits a large heap almost without pointers, where a collection costs little and
// letting the heap double would cost much.
func CollectOften() {
	if !userTunesHeap() {
		debug.SetGCPercent(20)
	}
}

// HeapForBatches is SteadyHeap's room for a worker that reads and writes tables.
const HeapForBatches = 14 * table.BatchBytes

// SteadyHeap suits a command that streams, and holds at most about half of perWorker bytes for each
// worker. Left alone, the collector would follow every swell of the pipeline, so the longer the
// input, the higher the peak. The ceiling rises if the command turns out to hold more.
func SteadyHeap(perWorker int64) {
	if userTunesHeap() {
		return
	}
	debug.SetGCPercent(300)
	keepRoom(perWorker * int64(max(2, parallel.Workers())))
}

// keepRoom sets the ceiling, and reviews it after the next collection.
func keepRoom(ceiling int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	ceiling = max(ceiling, int64(live[0].Value.Uint64())*3/2)
	debug.SetMemoryLimit(ceiling)
	runtime.AddCleanup(new(*byte), keepRoom, ceiling)
}
