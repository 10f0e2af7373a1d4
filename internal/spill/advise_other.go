//go:build !linux

package spill

// Prefer asks for huge pages under a large buffer, where the system takes such advice.
func Prefer([]byte) {}

func mapInSmallSteps([]byte) {}

func drop([]byte) {}

func residentFileBytes() int { return 0 }
