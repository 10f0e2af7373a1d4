package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// growth is the percentage by which the heap may grow between collections, from the first on.
var growth = struct {
	sync.Mutex
	percent   int
	isInForce bool
}{percent: 100}

// spareSmallRuns puts the first collection off from 4 MB to 32, unless GOGC is set. Those before
// would be a fifth of a short run.
func spareSmallRuns() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(800)
	runtime.AddCleanup(new(*byte), func(struct{}) {
		growth.Lock()
		defer growth.Unlock()
		growth.isInForce = true
		debug.SetGCPercent(growth.percent)
	}, struct{}{})
}

// CollectAt lets the heap grow by this percentage between collections, unless GOGC is set.
func CollectAt(percent int) {
	growth.Lock()
	defer growth.Unlock()
	growth.percent = percent
	if growth.isInForce {
		debug.SetGCPercent(percent)
	}
}

// CollectOften suits a large heap almost without pointers, where a collection costs little and
// letting the heap double would cost much.
func CollectOften() { CollectAt(20) }
