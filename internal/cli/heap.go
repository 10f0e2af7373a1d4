package cli

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory, but the collector counts it. That spares a short
// run the collections of a tiny heap, which would be a fifth of its time.
var ballast []byte

func spareSmallRuns() { ballast = make([]byte, 16<<20) }

// CollectOften suits a large heap almost without pointers, where a collection costs little and
// letting the heap double would cost much.
func CollectOften() { CollectAt(20) }

// CollectAt lets the heap grow by this percentage between collections, unless GOGC says otherwise.
func CollectAt(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
