package spill

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Prefer asks for huge pages under a large buffer that has not been touched yet. Filling it then
// takes one page fault where it would take 512.
func Prefer(buffer []byte) {
	const huge = 2 << 20
	if cap(buffer) < huge/2 {
		return
	}
	// The range is rounded outwards, over its neighbours in the heap. Advice changes no content,
	// and may fail.
	address := uintptr(unsafe.Pointer(unsafe.SliceData(buffer)))
	start, end := address&^(huge-1), (address+uintptr(cap(buffer))+huge-1)&^(huge-1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_HUGEPAGE)
}

// mapInSmallSteps keeps one touch from making megabytes resident, faster than Trim can follow.
func mapInSmallSteps(segment []byte) {
	_ = unix.Madvise(segment, unix.MADV_NOHUGEPAGE) // only advice
}

func drop(segment []byte) {
	_ = unix.Madvise(segment, unix.MADV_DONTNEED) // only advice
}

// residentFileBytes is 0 if it cannot be read.
func residentFileBytes() int {
	var size, resident, fileBacked int
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &size, &resident, &fileBacked)
	return fileBacked * os.Getpagesize()
}
