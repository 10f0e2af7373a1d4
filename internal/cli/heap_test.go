package cli

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestSteadyHeapMakesRoomForWhatIsHeld(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	SteadyHeap(1 << 10)
	held := make([]byte, 64<<20)
	for deadline := time.Now().Add(time.Minute); debug.SetMemoryLimit(-1) < int64(len(held))*3/2; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("the ceiling stays at %d bytes", debug.SetMemoryLimit(-1))
		}
	}
	runtime.KeepAlive(held)
}
